extern crate testlab_components;
extern crate testlab_steps_upkeep;
