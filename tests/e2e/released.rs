//! A data folder that a release wrote opens whole, and its work goes on.
