size: 1
