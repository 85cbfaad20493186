extern crate testlab_steps_flow;
