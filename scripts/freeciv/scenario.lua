-- A scenario for Freeciv 3.0 and its ruleset civ2civ3.
local rmg = require "rmg"

local scenario = {}

local NAMES = rmg.read("scripts/freeciv/names.toml")
local MIN_SIDE = 16
local MAX_TILE_COUNT = 2048000
-- The server stores the extras of a tile as hexadecimal digits, with one bit for each.
local EXTRAS_PER_DIGIT = 4
local HEXADECIMAL_DIGITS = { "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "a", "b", "c", "d", "e", "f" }
local STRING_ESCAPES = { ["\\"] = "\\\\", ['"'] = '\\"', ["\n"] = "\\n" }

local HEADER = [[
[scenario]
game_version=3000000
is_scenario=TRUE
name=$name
description=$description
save_random=FALSE
players=FALSE
startpos_nations=FALSE
lake_flooding=TRUE
ruleset_locked=TRUE

[savefile]
options=" +version3"
version=40
reason="Scenario"
rulesetdir="civ2civ3"
action_size=1
action_vector="Found City"
action_decision_size=3
action_decision_vector="nothing","passive","active"
extras_size=$extraCount
extras_vector=$extras
terrident={"name","identifier"
$terrains
}

[game]
server_state="S_S_INITIAL"
phase_mode="Concurrent"
phase_mode_stored="Concurrent"
turn=0
year=-4000
save_players=FALSE
save_known=FALSE

[random]
saved=FALSE

[settings]
set={"name","value"
"generator","SCENARIO"
"mapsize","XYSIZE"
"topology",$topology
"xsize",$width
"ysize",$height
"maxplayers",$playerCount
"aifill",$playerCount
}
set_count=7

[map]
have_huts=TRUE
have_resources=TRUE
startpos_count=$playerCount
startpos={"x","y","exclude","nations"
$starts
}
]]

---Returns `text` as a string of the scenario's syntax. Control characters other than line feeds become spaces.
---@param text string
---@return string
local function quote_text(text)
  return '"' .. text:gsub('[%c\\"]', function(character)
    return STRING_ESCAPES[character] or " "
  end) .. '"'
end

---Converts a cell or a size to the game's coordinates. Its isometric hex grid stores each row of hexes as two rows: the
---even columns, then the odd ones.
---@param is_hex boolean
---@param x integer
---@param y integer
---@return integer, integer
local function to_game_coordinates(is_hex, x, y)
  if is_hex then
    return x // 2, 2 * y + x % 2
  end
  return x, y
end

---Appends an entry for each of the game's rows to `lines`.
---@param lines string[]
---@param key_prefix string
---@param map rmg.Map
---@param grid string one character for each cell, without separators
local function append_rows(lines, key_prefix, map, grid)
  local row_index = 0
  for first = 1, #grid, map.width do
    local row = grid:sub(first, first + map.width - 1)
    local game_rows = map.grid == "hex" and { (row:gsub("(.).", "%1")), (row:gsub(".(.)", "%1")) } or { row }
    for _, characters in ipairs(game_rows) do
      table.insert(lines, ('%s%04d="%s"\n'):format(key_prefix, row_index, characters))
      row_index = row_index + 1
    end
  end
end

---Returns the cells of each extra, by its name in the game. Objects that the game lacks are omitted with a note.
---@param map rmg.Map
---@param out rmg.Output
---@return table<string, rmg.Mask>
local function collect_extras(map, out)
  local extras = { River = map:has_layer("rivers") and map:get_layer("rivers"):above(0) & map:walkable() or map:mask() }
  local counts_by_type = {}
  for _, type_name in ipairs(map:columns(nil, "type")) do
    counts_by_type[type_name] = (counts_by_type[type_name] or 0) + 1
  end
  for type_name, count in pairs(counts_by_type) do
    local name = NAMES.extras[type_name]
    if name then
      extras[name] = map:mask { map:find_object_cells { type = type_name }, extras[name] }
    else
      out:warn(("the game has no `%s`, so %d were omitted"):format(type_name, count))
    end
  end
  return extras
end

---Returns the rows of the table of starts. The server accepts a start in water without an error, so this raises one.
---@param map rmg.Map
---@return string
local function format_starts(map)
  local rows = {}
  local land = map:walkable()
  for index, start in ipairs(map.starts) do
    if not land:has(start.at) then
      rmg.raise_error(("player %d starts in water, at (%d, %d)"):format(start.player, start.at.x, start.at.y))
    end
    rows[index] = ('%d,%d,FALSE,""'):format(to_game_coordinates(map.grid == "hex", start.at.x, start.at.y))
  end
  return rows[1] and table.concat(rows, "\n") or rmg.raise_error("a scenario needs at least one start")
end

---@type rmg.ExportFunction
function scenario.write_scenario(map, out)
  if map.levels > 1 or map.grid == "hex_pointy" then
    rmg.raise_error('a scenario needs one level, and the grid "square" or "hex"')
  end
  local is_hex = map.grid == "hex"
  local legend = {}
  local terrain_rows = {}
  for tile, terrain in pairs(NAMES.terrains) do
    legend[tile] = map.catalogue.tiles[tile] and terrain[2]
    table.insert(terrain_rows, quote_text(terrain[1]) .. "," .. quote_text(terrain[2]))
  end
  local lines = { "" }
  append_rows(lines, "t", map, out:grid(map, legend, { newline = "" }))

  local extras = collect_extras(map, out)
  local extra_names = rmg.list_keys(extras)
  for first = 1, #extra_names, EXTRAS_PER_DIGIT do
    local digits = map:field(0)
    for index = first, math.min(first + EXTRAS_PER_DIGIT - 1, #extra_names) do
      digits = digits + map:field(1 << index - first, extras[extra_names[index]])
    end
    local grid = out:format_field(digits, { symbols = HEXADECIMAL_DIGITS, between = "", newline = "" })
    append_rows(lines, ("e%02d_"):format(first // EXTRAS_PER_DIGIT), map, grid)
  end

  local topology = { out.options.wrap and "WRAPX" or nil }
  if is_hex then
    table.insert(topology, "ISO|HEX")
  end
  local width, height = to_game_coordinates(is_hex, map.width, map.height)
  lines[1] = HEADER:gsub("%$(%a+)", {
    name = quote_text(("%s %d"):format(out.title, out.generation.seed)),
    description = quote_text(("An rmg random map for %d players."):format(#map.starts)),
    extraCount = #extra_names,
    extras = '"' .. table.concat(extra_names, '","') .. '"',
    terrains = table.concat(terrain_rows, "\n"),
    topology = quote_text(table.concat(topology, "|")),
    width = width,
    height = height,
    playerCount = #map.starts,
    starts = format_starts(map),
  })
  out:text("sav", table.concat(lines))
end

---@type rmg.ExportRefusal
local function validate_map_size(p, width, height)
  local is_hex = p.grid == "hex"
  local size = ("%d x %d"):format(width, height)
  if is_hex and width % 2 == 1 then
    return ("a Freeciv map of hexes must have an even width, not %s"):format(size), "change --width by 1"
  elseif math.min(to_game_coordinates(is_hex, width, height)) < MIN_SIDE then
    return ("a Freeciv map must have at least %d tiles in each row and column, not %s"):format(MIN_SIDE, size)
  elseif width * height > MAX_TILE_COUNT then
    return ("a Freeciv map can have at most %d tiles, not %s"):format(MAX_TILE_COUNT, size), "use a smaller size"
  end
end

---@type rmg.ExportSpec
scenario.spec = {
  refuse = validate_map_size,
  options = { wrap = { default = true, help = "Whether the left and right edges of the map are joined" } },
  install = { directory = "scenarios" },
}

return scenario
