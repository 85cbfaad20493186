extern crate testlab_steps_util;
