#![allow(dead_code)]
mod time; mod number; mod limits; mod source; mod diagnostic; mod files; mod spelling; mod motion; mod syntax;
