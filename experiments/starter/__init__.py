"""The recipe of the model that the package ships."""
