//! Values, paths, references, conditions and checks of the TCK language.
