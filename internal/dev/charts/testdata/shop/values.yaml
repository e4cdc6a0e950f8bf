color: blue
regions: [north]
global:
  tier: gold
