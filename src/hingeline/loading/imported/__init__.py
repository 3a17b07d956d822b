"""The description that `import` writes: a model, and values that stand in place of its estimates."""
