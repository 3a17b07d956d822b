"""The description file that `import` writes: a model's path, and values that replace its estimates."""
