extern crate testlab_steps_oauth2;
