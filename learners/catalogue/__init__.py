"""The learners that come with ABLe, one module each. `learners.training.registry` names them."""
