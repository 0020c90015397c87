"""What every back end needs in order to step stacks truly: their demands, and corrections to their motion."""
