//! Sessions with a real child process: `puppet.mjs`, which says and does what each test tells it to.

mod opening;
mod permissions;
mod processes;
mod puppet;
mod turns;
