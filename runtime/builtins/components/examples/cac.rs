extern crate testlab_steps_cac;
