-- Resources that suit their terrain, and huts.

local resources = {}

-- A Poisson-disc sample with the spacing 1 has about this many points per unit of area.
local SAMPLE_DENSITY = 0.7
local HUT_SPACING = 7
local HUT_CANDIDATE_FRACTION = 0.05
local MIN_HUT_DISTANCE_FROM_START = 5

---Spreads resources evenly over the land and the water that a coastal city can use.
---@type rmg.StageFunction
function resources.place_resources(map, p)
  if p.resources == 0 then
    return
  end
  local usable = map:walkable():grow(2) - map:kept()
  local sites = usable:sample_poisson_disc(math.sqrt(SAMPLE_DENSITY / p.resources))
  for name, tile in pairs(map.catalogue.tiles) do
    local types = tile.data and tile.data.resources
    if types then
      map:put_objects(types, map:tiles(name, sites))
    end
  end
end

---@type rmg.StageFunction
function resources.place_huts(map, p)
  if not p.huts then
    return
  end
  local sites = map:vacant() - map:tiles("glacier") - map:near(map.starts, MIN_HUT_DISTANCE_FROM_START)
  map:put_objects("hut", sites:sample(HUT_CANDIDATE_FRACTION):sample_poisson_disc(HUT_SPACING))
end

return resources
