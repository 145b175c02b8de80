"""Ways of minimising a risk, shared by the learners and the subset searches."""
