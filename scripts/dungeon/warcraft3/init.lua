-- Exports a dungeon as Warcraft III maps, one for each level. See docs/exports.md.
local files = require "dungeon.warcraft3.files"
local rmg = require "rmg"

local UNITS_PER_TILE = 128
-- The side lengths of a map are multiples of this many tiles.
local SIZE_MULTIPLE = 32
local HUMAN_PLAYER = 0
local NEUTRAL_HOSTILE = 12
local NEUTRAL_PASSIVE = 15

---A doodad, a destructable, a unit or an item.
---@class warcraft3.Entity
---@field id string
---@field x number
---@field y number
---@field z? number
---@field angle number degrees, anticlockwise from the east
---@field scale? number
---@field variation? integer
---@field dead? boolean
---@field owner? integer the player of a unit; nil for an item

---@class warcraft3.Scene
---@field name string
---@field description string
---@field tileset string
---@field width integer in tiles, including the border
---@field height integer
---@field border integer[] left, right, bottom, top
---@field start number[]
---@field doodads warcraft3.Entity[]
---@field units warcraft3.Entity[] including items

---Returns ids.toml, merged with the tileset's warcraft3.toml if it has one.
---@param tileset_name string
---@return table
local function read_ids(tileset_name)
  local ids = rmg.read("scripts/dungeon/warcraft3/ids.toml")
  local overrides = {}
  for _, file_name in ipairs(rmg.list("stamps/" .. tileset_name)) do
    if file_name == "warcraft3.toml" then
      overrides = rmg.read(("stamps/%s/%s"):format(tileset_name, file_name))
    end
  end
  for key, value in pairs(overrides) do
    if key == "tiles" or key == "objects" then
      for name, entry in pairs(value) do
        ids[key][name] = entry
      end
    else
      ids[key] = value
    end
  end
  return ids
end

---Returns the corners of the padded map and of its playable area, in the level's coordinates. The playable area is the
---bounding box of the walkable tiles, plus a margin of two tiles; the rest is border.
---@param map rmg.Map
---@return rmg.Cell[] frame, rmg.Cell[] playable
local function compute_bounds(map)
  local frame = { {}, {} }
  for axis, tile_count in ipairs { map.width, map.height } do
    local padding = -tile_count % SIZE_MULTIPLE
    frame[1][axis] = -(padding // 2)
    frame[2][axis] = tile_count - 1 + padding - padding // 2
  end
  return frame, { map:walkable():grow(2, { square = true }):bounds() }
end

---Returns the tiles of `map` that `ids` maps to a cliff.
---@param map rmg.Map
---@param ids table
---@return rmg.Mask
local function find_cliff_tiles(map, ids)
  local names = {}
  for name, tile in pairs(ids.tiles) do
    if tile.cliff and map.catalogue.tiles[name] then
      names[#names + 1] = name
    end
  end
  return map:tiles(table.unpack(names))
end

---Returns the bytes of the w3x file of the level `map`.
---@param map rmg.Map
---@param ids table
---@param output rmg.Output
---@param omitted_types table<string, boolean> receives the object types that have no id and block no tile
---@return string
local function encode_level(map, ids, output, omitted_types)
  local frame, playable = compute_bounds(map)
  local terrain = map:warcraft3_terrain {
    tileset = ids.tileset,
    grounds = ids.grounds,
    cliffs = ids.cliffs,
    tiles = ids.tiles,
    variations = map.data["variations" .. map.index],
    frame = frame,
    playable = playable,
  }
  local left, top = frame[1][1], frame[1][2]
  local right, bottom = frame[2][1], frame[2][2]
  local level_suffix = map.levels > 1 and ", level " .. map.index or ""
  ---@type warcraft3.Scene
  local scene = {
    name = ("%s %d"):format(output.title, output.generation.seed) .. level_suffix,
    description = ("Made by rmg from the template %s."):format(output.generation.template),
    tileset = ids.tileset,
    width = right - left + 1,
    height = bottom - top + 1,
    border = { playable[1][1] - left, right - playable[2][1], bottom - playable[2][2], playable[1][2] - top },
    start = {},
    doodads = {},
    units = {},
  }

  ---@param entry table an entry of `ids.objects`
  ---@param cell rmg.Cell
  ---@param appearance table a prop's `offset`, `facing`, `scale`, `height` and `alive`
  ---@return warcraft3.Entity
  local function add_entity(entry, cell, appearance)
    local id = entry.destructable or entry.unit or entry.item
    if type(id) ~= "string" or not id:find("^%w%w%w%w$") then
      error(("invalid Warcraft III id `%s`: expected four letters or digits"):format(id), 0)
    end
    local offset = appearance.offset or { 0, 0 }
    local alignment_offset = entry.small and 32 or 0
    local entity = {
      id = id,
      x = UNITS_PER_TILE * (cell[1] + offset[1] - (left + right) / 2) + alignment_offset,
      y = UNITS_PER_TILE * ((top + bottom) / 2 - cell[2] - offset[2]) + alignment_offset,
      z = UNITS_PER_TILE * (appearance.height or 0),
      angle = entry.angle or -(appearance.facing or 90) % 360,
      scale = appearance.scale,
      dead = appearance.alive == false,
      variation = entry.variations and math.random(entry.variations) - 1,
      owner = entry.unit and (entry.passive and NEUTRAL_PASSIVE or NEUTRAL_HOSTILE),
    }
    table.insert(entry.destructable and scene.doodads or scene.units, entity)
    return entity
  end

  ---@param cell rmg.Cell
  local function add_hero(cell)
    local hero = add_entity({ unit = ids.hero }, cell, {})
    hero.owner = HUMAN_PLAYER
    scene.start = { hero.x, hero.y }
  end

  for _, cell in ipairs(terrain.flat:cells()) do
    add_entity({ destructable = ids.blocker, angle = 270 }, cell, {})
  end
  for _, cell in ipairs((terrain.flat & find_cliff_tiles(map, ids)):cells()) do
    add_entity(ids.filler, cell, {})
  end
  for _, object in ipairs(map:objects { level = map.index }) do
    local entry = ids.objects[object.type] or ids.objects[object.kind]
    if entry then
      entry = object.rotation % 2 == 1 and entry.turned or entry
      local data = object.data
      for _ = 1, entry.unit and data.count or 1 do
        add_entity(entry, object.at, data)
      end
    elseif object.blocks[1] then
      for _, cell in ipairs(object.blocks) do
        add_entity(ids.filler, cell, {})
      end
    else
      omitted_types[object.type] = true
    end
    if object.type == "stairs_up" then
      add_hero(object.at)
    end
  end
  if not scene.start[1] then
    local cell = map:open():middle() or error(("level %d has no open tile for the hero"):format(map.index), 0)
    output:warn(("level %d has no `stairs_up`, so the hero starts at %s"):format(map.index, cell))
    add_hero(cell)
  end
  return files.encode_header(scene) .. output:mpq(files.encode_files(scene, terrain))
end

---@param map rmg.Map
---@param output rmg.Output
---@param params table
return function(map, output, params)
  local ids = read_ids(params.tileset)
  for name, tile in pairs(map.catalogue.tiles) do
    local is_cliff = tile.walkable == false and (tile.height or 0) > 0
    ids.tiles[name] = ids.tiles[name] or { cliff = is_cliff and ids.cliffs[1] or nil }
  end
  local omitted_types = {}
  for index = 0, map.levels - 1 do
    local extension = index == 0 and "w3x" or ("level%d.w3x"):format(index)
    output:text(extension, encode_level(map:level(index), ids, output, omitted_types))
  end
  local omitted_names = rmg.list_keys(omitted_types)
  if #omitted_names > 0 then
    local message = "omitted the object types without an id: %s; stamps/%s/warcraft3.toml can define ids"
    output:warn(message:format(table.concat(omitted_names, ", "), params.tileset))
  end
end
