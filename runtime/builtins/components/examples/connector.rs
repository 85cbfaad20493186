extern crate testlab_steps_connector;
