//! The flags that say how programs are run.
