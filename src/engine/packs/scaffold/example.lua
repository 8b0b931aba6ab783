-- Two towns in a land of lakes and woods. `rmg watch templates/example.lua` shows the map as you edit.
local rmg = require "rmg"

local t = rmg.template { api = 1, name = "Example", size = 80, min_size = 48, symmetry = "rotate2" }

t:param("water", { default = 0.15, min = 0, max = 0.3, help = "Share of the map under water" })
t:param("mines", { default = 2, min = 0, max = 6, help = "Gold mines per player" })
t:preset("lakeland", { size = 112, water = 0.3, description = "More room, more water" })

t:stage("terrain", function(map, p)
  map:paint(map.all, "grass")
  map:paint(map:noise({ scale = 6 }):highest(0.15), "forest")
  local lakes = map:noise({ scale = 20 }):lowest(p.water):smooth()
  map:paint(lakes:grow(1), "sand")
  map:paint(lakes, "water")
end)

t:stage("objects", function(map, p)
  local grass = map:tiles("grass") & map.all:shrink(4)
  local towns = map:place("town", { on = grass, prefer = map:distance(map.center), start = true })
  map:connect(towns)
  map:place("gold_mine", { on = grass, count = p.mines, spacing = 6 })
end)

return t
