-- A village to walk through: buildings from prefabs, fields and gardens by synthesis, and fences and clutter by rules.
local rmg = require "rmg"
local buildings = require "village.buildings"
local land = require "village.land"
local streets = require "village.streets"

local t = rmg.template {
  api = 1,
  name = "Village",
  description = "Furnished houses, a keep, streets and farmland, from prefabs, samples and rules",
  size = 112,
  min_size = 80,
  max_size = 400,
}
t:catalogue("scripts/catalogues/village.toml")

t:param("river", { default = true, help = "A river passes the village" })
t:param("keep", { stage = "keep", default = true, help = "A keep of several rooms" })
t:param("houses", { stage = "houses", default = 14, min = 1, max = 200, help = "The number of houses, if they fit" })
t:param("forest", { stage = "scenery", default = 0.45, min = 0, max = 0.9, help = "The fraction of unused land" })

t:preset("hamlet", { size = 80, houses = 5, keep = false, description = "A few houses in a clearing" })
t:preset("town", { size = 140, houses = 40, forest = 0.3, description = "A market town" })

t:stage("ground", function(map, p)
  land.paint_ground(map, p.river)
end)

t:stage("streets", { forced_by = { "ground" } }, streets.build_streets)

t:stage("keep", { forced_by = { "streets" } }, function(map, p)
  if p.keep then
    buildings.build_keep(map)
  end
end)

t:stage("houses", { forced_by = { "keep" } }, function(map, p)
  map.data.house_count = buildings.build_houses(map, p.houses)
  if map.data.house_count < p.houses then
    map:note(("%d of %d houses fit along the streets"):format(map.data.house_count, p.houses))
  end
end)

t:stage("farmland", { forced_by = { "houses" } }, land.add_farmland)

t:stage("scenery", { forced_by = { "farmland" } }, function(map, p)
  land.add_scenery(map, p.forest)
end)

t:metric("houses", function(map)
  return map.data.house_count
end)
t:metric("inhabitants", function(map)
  return #map:objects { kind = "npc" }
end)
t:check("streets", { stage = "houses" }, streets.check_doorsteps)

return t
