//! What a CI gate adds to judging: baselines, repeats, blessing and shards.
