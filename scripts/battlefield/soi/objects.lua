-- Converts walls, buildings, troops and props to the entries of a Standard of Iron map.
local coordinates = require "battlefield.soi.coordinates"
local features = require "battlefield.features"
local geometry = require "battlefield.geometry"
local lists = require "battlefield.lists"
local rmg = require "rmg"
local soi_features = require "battlefield.soi.features"
local walls = require "battlefield.walls"

local soi_objects = {}

local COMMANDER_TYPES = { carthage = "carthage_sword_commander", roman_republic = "roman_field_commander" }
---By stage, the key under which the game's tools expect the id of an object's parent feature.
local PARENT_KEYS = { settlements = "settlement", landmarks = "landmark", dressing = "dressing" }

---Returns the even coordinates at which the game puts a wall piece that covers `point`.
---@param point rmg.Point
---@return rmg.Cell
local function snap_to_wall_grid(point)
  return { math.floor(point[1] / 2) * 2, math.floor(point[2] / 2) * 2 }
end

---Appends the wall segments to `document.structures`, and returns the number of pieces that the game builds for them.
---@param map rmg.Map
---@param document table
---@return integer
function soi_objects.add_walls(map, document)
  local piece_count = 0
  for _, site in ipairs(lists.filter_by(map.data.settlements, "walled", true)) do
    for _, ring in ipairs(site.rings) do
      for _, segment in ipairs(walls.list_segments(ring)) do
        table.insert(document.structures, {
          type = "wall_segment",
          start = snap_to_wall_grid(segment[1]),
          ["end"] = snap_to_wall_grid(segment[2]),
          width = 2,
          player_id = site.player,
          team_id = site.player,
          nation = site.nation,
          settlement = site.id,
          generated = "settlements",
        })
        piece_count = piece_count + rmg.round(geometry.get_distance(segment[1], segment[2]) / 2)
      end
    end
  end
  return piece_count
end

---Returns the wall grid position of the gate of `site` that is at `cell`, or nil if the site has no gate there.
---@param map rmg.Map
---@param site battlefield.Site
---@param cell rmg.Cell
---@return rmg.Cell?
local function find_gate_position(map, site, cell)
  for _, ring in ipairs(site.rings or {}) do
    for _, gate in ipairs(ring.gates) do
      local gate_cell = geometry.round_to_cell(gate.at)
      if site.twin then
        -- Rounding does not commute with the half turn, and a twin's gate is the image of the original's cell.
        gate_cell = features.rotate_half_turn(map, geometry.round_to_cell(features.rotate_half_turn(map, gate.at)))
      end
      if geometry.get_distance(gate_cell, cell) == 0 then
        return snap_to_wall_grid(gate.at)
      end
    end
  end
end

---Appends each object to `document.structures`, `document.spawns` or `document.world_props`.
---@param map rmg.Map
---@param params table
---@param document table
function soi_objects.add_objects(map, params, document)
  local parent_keys_by_id = {}
  for stage, parent_key in pairs(PARENT_KEYS) do
    for _, feature in ipairs(map.data[stage]) do
      parent_keys_by_id[feature.id or feature] = parent_key
    end
  end
  local sites_by_id = {}
  for _, site in ipairs(map.data.settlements) do
    sites_by_id[site.id] = site
  end
  for _, object in ipairs(map:objects()) do
    local entry = { type = object.type, generated = object.generated }
    local player = object.player or -1
    local nation = object.nation or player > 0 and features.get_nation(params, player) or nil
    local site = sites_by_id[object.part_of or ""]
    local top_left, bottom_right = map:mask(object):bounds()
    local position = geometry.interpolate_points(top_left or object.at, bottom_right or object.at, 0.5)
    -- An edited object has no `generated`, but still belongs to its feature.
    local parent_key = PARENT_KEYS[object.generated or ""]
      or not object.generated and parent_keys_by_id[object.part_of or ""]
    if parent_key then
      entry[parent_key] = object.part_of
    end
    if object.kind == "structure" or object.kind == "troop" then
      entry.player_id = player
      entry.team_id = math.max(0, player)
      entry.nation = nation
    end
    if object.kind == "structure" then
      entry.rotation = 90 * (object.type == "wall_gate" and object.rotation % 2 or object.rotation)
      if site and object.type == "barracks" then
        entry.max_population = soi_features.MAX_POPULATIONS[site.tier]
      elseif site and object.type == "wall_gate" then
        position = find_gate_position(map, site, object.at) or position
      end
      table.insert(document.structures, coordinates.set_position(entry, position))
    elseif object.kind == "troop" then
      entry.type = object.type == "commander" and COMMANDER_TYPES[nation] or object.type
      entry.behavior = object.behavior
      table.insert(document.spawns, coordinates.set_position(entry, position))
    elseif object.kind == "prop" or object.kind == "tree" then
      entry.rotation = coordinates.round_to_hundredths(object.rotation * math.pi / 2)
      table.insert(document.world_props, coordinates.set_position(entry, position))
    end
  end
end

return soi_objects
