-- Creates the exporter for one of the two Tiled formats.

-- The ids of the default catalogue's tiles, from 0. Games rely on them, so the order is fixed.
local DEFAULT_TILE_NAMES =
  "void bridge dirt floor forest grass lava mountain road rock sand snow stones swamp wall water"

local OPTIONS = {
  tileset = { default = "", help = "A .tsx or .tsj tileset, a .toml mapping, or `none` for rmg's placeholder tiles" },
  tiles = { default = "", help = "Wang colours, tile classes or tile ids for tiles, such as grass=Desert,wall=9" },
  link_directory = {
    default = "",
    help = "Refer to the tileset files in this directory, relative to the map, instead of embedding them",
  },
  numeric_layers = { default = false, help = "Write each numeric layer, such as elevation, as a property of the map" },
}

---Returns the explicit ids of the placeholder tiles, by name.
---@param map rmg.Map
---@return table<string, integer>
local function collect_tile_ids(map)
  local ids = {}
  local next_id = 0
  for name in DEFAULT_TILE_NAMES:gmatch("%S+") do
    ids[name] = next_id
    next_id = next_id + 1
  end
  for name, tile in pairs(map.catalogue.tiles) do
    ids[name] = tile.data and tile.data.tiled_id or ids[name]
  end
  return ids
end

---@param format "tmx"|"tmj"
---@return { options: table, write: rmg.ExportFunction }
return function(format)
  return {
    options = OPTIONS,
    write = function(map, out)
      local generation = out.generation
      local options = { variations = {}, tile_ids = collect_tile_ids(map) }
      for index = 0, map.levels - 1 do
        options.variations[index + 1] = map.data["variations" .. index]
      end
      -- A seed does not fit in Tiled's 32-bit integer properties.
      options.properties =
        { template = generation.template, seed = ("%d"):format(generation.seed), preset = generation.preset }
      for key in pairs(OPTIONS) do
        options[key] = out.options[key] ~= "" and out.options[key] or nil
      end
      if options.tileset == "none" then
        options.tileset = false
      end
      for _, note in ipairs(out:tiled(format, options)) do
        out:warn(note)
      end
    end,
  }
end
