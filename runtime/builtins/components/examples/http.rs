extern crate testlab_steps_http;
