"""From the training stays to a policy: the examples, each drug's models and its dose steps."""
