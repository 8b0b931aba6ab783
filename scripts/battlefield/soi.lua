-- Exports the map JSON of Standard of Iron.
local biomes = require "battlefield.biomes"
local coordinates = require "battlefield.soi.coordinates"
local lists = require "battlefield.lists"
local names = require "battlefield.names"
local soi_features = require "battlefield.soi.features"
local soi_objects = require "battlefield.soi.objects"
local soi_terrain = require "battlefield.soi.terrain"

local soi = {}

soi.OPTIONS = {
  later_keys = {
    default = false,
    help = "Write shaped hills, cypresses and palms, which need a revision of the game later than 4c0caf7",
  },
}

---The trees that replace those that revision 4c0caf7 of the game skips.
local REPLACEMENT_TREES = { cypress_tree = "pine_tree", palm_tree = "olive_tree" }
local MAX_WALL_PIECES = 1400

---Returns a document with the game settings and no features.
---@param map rmg.Map
---@param params table
---@param seed integer
---@return table
local function create_document(map, params, seed)
  local biome = biomes.get_biome(params)
  local longer_side = math.max(map.width, map.height)
  local ground = {}
  for key, value in pairs(biome.ground) do
    ground[key] = value
  end
  local noise_factor = 0.4 + 1.2 * params.terrain.roughness
  ground.seed = seed % (1 << 32)
  ground.height_noise = { ground.height_noise[1] * noise_factor, ground.height_noise[2] * noise_factor }
  for _, prop in ipairs { "trees", "boulders", "iron_ore" } do
    ground[("procedural_%s_enabled"):format(prop)] = biome.procedural_props
  end
  return {
    coord_system = "grid",
    grid = { width = map.width, height = map.height, tile_size = 1 },
    max_troops_per_player = 2000,
    starting_resources = { gold = 300, food = 200, iron = 150, wood = 100, stone = 50 },
    victory = { type = "capture_structures", key_structures = { "barracks" }, min_count = 1 },
    camera = {
      -- Unlike every other position, this is in world coordinates, whose origin is the centre of the map.
      center = { 0, 0, 0 },
      distance = coordinates.round_to_hundredths(0.42 * longer_side),
      far = 2.25 * longer_side,
      tilt_deg = 48,
    },
    biome = ground,
    environment = biome.environment,
    rain = biome.rain,
    structures = {},
    spawns = {},
    world_props = {},
  }
end

---@type rmg.ExportFunction
function soi.write_map(map, output, params)
  local data = map.data
  local document = create_document(map, params, output.generation.seed)
  ---@type battlefield.Site
  local objective = lists.find_by(data.settlements, "seat", true) or data.settlements[1]
  local biome_name = params.general.biome:gsub("_", " ")
  document.name = names.generate_title(objective.name)
  document.generation = output.generation
  document.description = ("A %s battlefield of %d sectors."):format(biome_name, data.field.sectors)
  local hills = data.hills
  if not output.options.later_keys then
    local omitted_count
    hills, omitted_count = soi_terrain.approximate_hills(map)
    if omitted_count > 0 then
      output:warn(("%d hills or parts of hills are omitted, because they would cover a road"):format(omitted_count))
    end
  end
  soi_features.add_features(map, hills, document)
  soi_objects.add_objects(map, params, document)
  for _, prop in ipairs(output.options.later_keys and {} or document.world_props) do
    prop.type = REPLACEMENT_TREES[prop.type] or prop.type
  end
  local piece_count = soi_objects.add_walls(map, document)
  if piece_count > MAX_WALL_PIECES then
    output:warn(("the map has %d wall pieces; the game supports up to %d"):format(piece_count, MAX_WALL_PIECES))
  end
  output:json("soi.json", document)
end

return soi
