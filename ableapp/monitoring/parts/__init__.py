"""A monitoring study's side of `ableapp.studies.parts`, where each name is explained."""
