extern crate testlab_steps_labs;
