//! The flags that choose a problem and override its settings.
