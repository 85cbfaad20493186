extern crate testlab_steps_registry;
