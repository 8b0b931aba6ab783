-- The biomes of biomes.toml. Each biome has a separate set of ground tiles, in its colours.
local rmg = require "rmg"

local BIOMES = rmg.read("scripts/battlefield/biomes.toml")

---The tile properties that are the same in every biome, by role.
local TILE_ROLES = {
  plain = {},
  meadow = { height = 0.06 },
  heath = { height = -0.06 },
  shore = { height = -0.1 },
  slope = { height = 1.1, walkable = false },
  scarp = { height = 2.4, walkable = false },
  hilltop = { height = 3 },
  crest = { height = 3.5 },
  woods = { height = 0.5 },
}

local biomes = {}

---@return string[]
function biomes.list_ids()
  return (rmg.list_keys(BIOMES))
end

---Returns the entry of biomes.toml that `general.biome` selects.
---@param params table
---@return table
function biomes.get_biome(params)
  return BIOMES[params.general.biome]
end

---Returns the names of the selected biome's tiles, by role.
---@param params table
---@return table<string, string>
function biomes.get_tile_names(params)
  local tile_names = {}
  for role in pairs(TILE_ROLES) do
    tile_names[role] = params.general.biome .. "_" .. role
  end
  return tile_names
end

---Returns a catalogue with the tiles of every biome.
---@return rmg.CatalogueSpec
function biomes.build_catalogue()
  local tiles = {}
  for id, biome in pairs(BIOMES) do
    for role, tile in pairs(TILE_ROLES) do
      local scenery = role == "woods" and biome.canopy or nil
      tiles[id .. "_" .. role] =
        { color = biome.colors[role], height = tile.height, walkable = tile.walkable, scenery = scenery }
    end
  end
  return { tiles = tiles }
end

return biomes
