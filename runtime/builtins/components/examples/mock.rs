extern crate testlab_steps_mock;
