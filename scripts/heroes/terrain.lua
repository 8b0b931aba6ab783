-- Mountains, water and forests for zone maps. The Heroes V template and imported Heroes III templates share them.
local terrain = {}

---@class heroes.TerrainStyle
---@field mountain string the tile of its mountains
---@field forest string the tile of its forests

---@type table<string, heroes.TerrainStyle>
terrain.STYLES = {
  grass = { mountain = "mountain", forest = "forest" },
  dirt = { mountain = "mountain", forest = "pines" },
  sand = { mountain = "sandstone", forest = "palms" },
  lava = { mountain = "basalt", forest = "snags" },
}

-- The fractions of the vacant cells that forests and stones cover at a density of 1.
terrain.MAX_FOREST_FRACTION = 0.42
local MAX_STONE_FRACTION = 0.035

-- The number of cells that stay open in a zone with a town, by the zone's name.
local TOWN_AREAS = { home = 640, town = 420 }
-- The cells within this radius of this fraction of the zone, where it is widest, stay open too.
local TOWN_SITE_RADIUS = 9
local TOWN_SITE_FRACTION = 0.02

---Returns the center cells of the passages on this level.
---@param map rmg.Map
---@return rmg.Mask
function terrain.find_passages(map)
  local cells = {}
  for _, link in ipairs(map.all_links) do
    if link.level == map.index and link.at then
      cells[#cells + 1] = link.at
    end
  end
  return map:mask(cells)
end

---Returns the mean width of a zone, in cells.
---@param map rmg.Map
---@return number
local function estimate_zone_width(map)
  return math.sqrt(map.width * map.height * map.levels / #map.all_zones)
end

---Returns the cells that mountains and water must leave open: those around passages, and an area for each town.
---@param map rmg.Map
---@return rmg.Mask
function terrain.find_protected_cells(map)
  local walkable = map:walkable()
  local masks = { map:near({ terrain.find_passages(map), map:kept() }, 3) }
  for _, zone in ipairs(map.all_zones) do
    if zone.level == map.index and TOWN_AREAS[zone.name] then
      local area = zone.area & walkable
      local clearance = area:clearance()
      masks[#masks + 1] = clearance:highest(math.min(1, TOWN_AREAS[zone.name] / area:count()), area)
      -- In a long zone those cells are a strip, which is too narrow for a town and a path around it.
      masks[#masks + 1] = clearance:highest(TOWN_SITE_FRACTION, area):grow(TOWN_SITE_RADIUS) & area
    end
  end
  return map:mask(masks)
end

---Returns a field that decreases with the distance from the walls between zones, at a varying rate.
---@param map rmg.Map
---@return rmg.Field
function terrain.generate_foothill_heights(map)
  local zone_width = estimate_zone_width(map)
  local thickness = (map:noise { scale = zone_width / 2.5, octaves = 3 } + 0.55) * (zone_width / 15)
  return thickness - map:walkable():clearance()
end

---Returns the walls between zones, dilated into mountain ranges of varying width.
---@param heights rmg.Field from `generate_foothill_heights`
---@return rmg.Mask
function terrain.select_foothills(heights)
  return heights:above(-0.5):smooth(1)
end

---Returns a field that is highest in pockets, and decreases with the distance from obstacles.
---@param map rmg.Map
---@return rmg.Field
function terrain.compute_enclosure(map)
  local open = map:open()
  return open:neighbours(2) * -0.1 - open:clearance()
end

---Returns a field with many small peaks. Objects that prefer it form clusters of a few cells.
---@param map rmg.Map
---@return rmg.Field
function terrain.generate_cluster_scores(map)
  return map:noise { scale = 3.5, octaves = 1 }
end

---Paints the part of `zone` that is in `floor` with the tile `name`, and the rest with that terrain's mountains.
---@param map rmg.Map
---@param zone rmg.Zone
---@param floor rmg.Mask
---@param name string
---@param styles table<string, heroes.TerrainStyle>
function terrain.paint_zone(map, zone, floor, name, styles)
  map:paint(zone.area & floor, name, { copies = false })
  map:paint(zone.area - floor, styles[name].mountain, { copies = false })
end

---Paints water on the `fraction` of the map that is farthest from the zones' centers and the passages.
---@param map rmg.Map
---@param fraction number
---@param protected rmg.Mask from `find_protected_cells`
function terrain.paint_lakes(map, fraction, protected)
  local centers = {}
  for _, zone in ipairs(map.all_zones) do
    if zone.level == map.index then
      centers[#centers + 1] = zone.area:middle()
    end
  end
  local zone_width = estimate_zone_width(map)
  local center_distance = map:distance(map:mask(centers):with_copies())
  local score = center_distance + map:noise { scale = zone_width / 1.5 } * (zone_width / 7)
  score = score + map:distance(terrain.find_passages(map)):min(12)
  local lakes = (score:highest(fraction) - protected:grow(1)):smooth():without_specks(30)
  map:paint(lakes - map:walkable(), "water")
  map:obstruct(lakes, "water")
end

---The forests and stones of a level, before they are painted.
---@class heroes.Woodland
---@field vacant rmg.Mask the cells that they may cover
---@field forest_scores rmg.Field
---@field stone_scores rmg.Field
---@field forests rmg.Mask
---@field stones rmg.Mask
---@field ridges rmg.Mask the cells that become mountains

---@param map rmg.Map
---@return heroes.Woodland
function terrain.create_woodland(map)
  local near_objects = map:near(map:objects { level = map.index }, 1.5)
  return {
    vacant = map:vacant() - near_objects - map:near(terrain.find_passages(map), 3),
    forest_scores = map:noise { scale = 9, octaves = 2 } - map:walkable():clearance():min(4) * 0.16,
    stone_scores = map:noise { scale = 4, octaves = 1 },
    forests = map:mask(),
    stones = map:mask(),
    ridges = map:mask(),
  }
end

---Adds forests, in clusters and along the mountains, and patches of stones to the part `area` of `woodland`.
---@param woodland heroes.Woodland
---@param area rmg.Mask
---@param density number from 0 to 1
function terrain.add_forests(woodland, area, density)
  local vacant = area & woodland.vacant
  local forests = woodland.forest_scores:highest(terrain.MAX_FOREST_FRACTION * density, vacant):without_specks(3)
  local stones = woodland.stone_scores:highest(MAX_STONE_FRACTION * density, vacant - forests:grow(1))
  woodland.forests = woodland.forests | forests
  woodland.stones = woodland.stones | stones
end

---Paints `woodland`, except where it would disconnect anything.
---@param map rmg.Map
---@param woodland heroes.Woodland
---@param styles table<string, heroes.TerrainStyle>
function terrain.paint_woodland(map, woodland, styles)
  local obstacles = map:closable(woodland.forests | woodland.stones | woodland.ridges)
  map:paint(obstacles & woodland.stones, "stones")
  local function paint_obstacles(cells, style)
    map:paint(cells - woodland.ridges, style.forest, { copies = false })
    map:paint(cells & woodland.ridges, style.mountain, { copies = false })
  end
  for name, style in pairs(styles) do
    paint_obstacles(map:tiles(name, obstacles), style)
  end
  -- An extension may paint ground that has no style. Leaving it open could enclose cells that `closable` filled.
  paint_obstacles(obstacles & map:walkable(), terrain.STYLES.dirt)
end

return terrain
