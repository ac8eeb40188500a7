"""A module for each family of figures. Each makes a Section, which says why if it has nothing to show."""
