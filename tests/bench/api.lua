-- One stage for each function of the API. The benchmark reads the stages' times from the report.
local rmg = require "rmg"

local t = rmg.template { api = 1, name = "Benchmark", size = 256, attempts = 1 }

t:catalogue("scripts/catalogues/dungeon.toml")
t:param("calls", { default = 10, min = 1, max = 1000 })

local CAVE = { rule = "B5678/S45678", steps = 5 }
local EROSION_RULES = { legend = { ["#"] = "rock", ["."] = "floor" }, rules = { { from = ".#/..", to = "../.." } } }
local ROOM_SAMPLE = {
  legend = { ["#"] = "rock", ["."] = "floor" },
  sample = "#########/#...#####/#......##/#...##.##/##.###.##/##.##...#/##......#/#####...#/#########",
  border = "rock",
}
local ROOM_GRAPH = {
  rooms = { "chamber", "chamber", "chamber", "chamber", "chamber", "chamber" },
  links = { { 1, 2 }, { 2, 3 }, { 3, 4 }, { 4, 1 }, { 4, 5 }, { 5, 6 } },
}
local fixtures = {}

-- A ladder with some diagonals: planar, with many cycles.
local function create_ladder_graph(map, count)
  local graph = map:graph()
  local zones = {}
  for index = 1, count do
    zones[index] = graph:zone("zone" .. index, { size = 1 + math.random() / 4 })
    for offset = 1, math.min(3, index - 1) do
      if offset == 2 or index % (offset == 1 and 2 or 6) == 0 then
        graph:link(zones[index - offset], zones[index])
      end
    end
  end
  return graph
end

t:stage("set-up", function(map)
  local size = map.width
  fixtures.specks = map.all:sample(0.45)
  fixtures.caves = ~fixtures.specks:automaton(CAVE)
  fixtures.floor = fixtures.caves:largest()
  fixtures.noise = map:noise()
  fixtures.elevation = map:noise { scale = 48, octaves = 5 }
  fixtures.drainage = fixtures.elevation:compute_drainage()
  fixtures.sites = fixtures.floor:pick(40)
  fixtures.from = fixtures.floor:nearest { 0, 0 }
  fixtures.to = fixtures.floor:nearest { size - 1, size - 1 }
  fixtures.zones = math.max(4, math.floor(40 * (size / 256) ^ 1.16 + 0.5))
  fixtures.objects = size * size // 400
  fixtures.line = {}
  fixtures.other = { { 0, size / 2 }, { size, size / 2 } }
  for index = 1, 50 do
    fixtures.line[index] = { size * index / 51, size * (0.5 + 0.3 * math.sin(index / 5)) }
  end
  fixtures.dry = ~map:disc(fixtures.line[25], size / 10)
  map:paint(map.all, "rock")
  map:paint(fixtures.floor, "floor")
  fixtures.all = map.all
  fixtures.list = fixtures.floor:pick(1000)
  fixtures.tileset = map:tileset("crypt")
  fixtures.first_room = { 2, 2, 5, 5 }
  fixtures.last_room = { size - 6, size - 6, size - 3, size - 3 }
  fixtures.coarse = map:coarsen(fixtures.floor:shrink(2), 5):shrink(1)
  fixtures.sheet = map:sheet(fixtures.tileset)
  fixtures.sheet:fit(fixtures.coarse)
  fixtures.chests = map:place("chest", { count = fixtures.objects, guarded = true, at_least = 1 })
end)

-- Adds a stage that times `call`. With `undo`, the time includes rolling back its changes to the map.
local function add_case(name, call, undo)
  t:stage(name, function(map, p)
    for _ = 1, p.calls do
      if undo then
        map:try(function()
          call(map)
          rmg.fail("undo")
        end)
      else
        call(map)
      end
    end
  end)
end

local function add_method_cases(class, receiver, calls)
  for name, arguments in pairs(calls) do
    add_case(class .. "." .. name, function(map)
      local self = receiver(map)
      return self[name](self, arguments(map))
    end)
  end
end

local function create_arguments(...)
  local names = table.pack(...)
  return function()
    local values = {}
    for index = 1, names.n do
      values[index] = fixtures[names[index]] or names[index]
    end
    return table.unpack(values, 1, names.n)
  end
end

add_method_cases("Mask", create_arguments("caves"), {
  count = create_arguments(),
  is_empty = create_arguments(),
  has = create_arguments("to"),
  meets = create_arguments("specks"),
  cells = create_arguments(),
  runs = create_arguments(),
  bounds = create_arguments(),
  middle = create_arguments(),
  nearest = create_arguments("to"),
  pick = create_arguments(40),
  sample = create_arguments(0.45),
  sample_poisson_disc = create_arguments(5),
  grow = create_arguments(3),
  shrink = create_arguments(3),
  rim = create_arguments(2),
  shift = create_arguments({ 3, 5 }),
  turn = create_arguments(1),
  with_copies = create_arguments(),
  smooth = create_arguments(),
  automaton = create_arguments(CAVE),
  neighbours = create_arguments(2),
  clearance = create_arguments(),
  flood = create_arguments("from"),
  components = create_arguments(),
  largest = create_arguments(),
  without_specks = create_arguments(20),
  only = create_arguments("sites"),
  crop = create_arguments("from", "to"),
  tunnels = create_arguments("all"),
  corridor = create_arguments("first_room", "last_room", "all"),
  chokes = create_arguments("from"),
  shape = create_arguments("to"),
  shaped = create_arguments("dead_end"),
  text = function()
    return { { "#", fixtures.floor } }
  end,
})
add_method_cases("Mask", create_arguments("all"), { rooms = create_arguments(), cave = create_arguments() })
add_method_cases("Sheet", create_arguments("sheet"), { fit = create_arguments("coarse"), list = create_arguments(),
  mask = create_arguments(), save = create_arguments() })
add_method_cases("Tileset", create_arguments("tileset"), { stamp = create_arguments("boss_room"), stamps =
  create_arguments() })
add_case("rmg.shuffled", function()
  return rmg.shuffled(fixtures.list)
end)
add_case("rmg.choose", function()
  return rmg.choose(fixtures.list, rawlen)
end)
add_method_cases("Field", create_arguments("noise"), {
  at = create_arguments("to"),
  above = create_arguments(0),
  below = create_arguments(0),
  between = create_arguments(0, 0.5),
  highest = create_arguments(0.3),
  lowest = create_arguments(0.3),
  min = create_arguments("floor"),
  max = create_arguments(0),
  mean = create_arguments(),
  abs = create_arguments(),
  clamp = create_arguments(0, 0.5),
  with = create_arguments("floor", 1),
  blur = create_arguments(4),
  compute_slope = create_arguments(),
  limit_slope = create_arguments(0.02),
  warp = create_arguments("noise", 3),
  remap = create_arguments({ { -1, 0 }, { 0, 0.2 }, { 1, 1 } }),
  equalize = create_arguments(),
  terrace = create_arguments(0.2, 0.5),
  flatten = create_arguments("chests"),
  erode = create_arguments(),
})
add_method_cases("Field", create_arguments("elevation"), { compute_drainage = create_arguments() })
add_method_cases("Drainage", create_arguments("drainage"), { trace_rivers = create_arguments({ max_width = 3 }) })
add_method_cases("Map", function(map)
  return map
end, {
  tiles = create_arguments("rock"),
  tile = create_arguments("to"),
  walkable = create_arguments(),
  blocked = create_arguments(),
  open = create_arguments(),
  watched = create_arguments(),
  vacant = create_arguments(),
  kept = create_arguments(),
  closable = create_arguments("specks"),
  noise = create_arguments(),
  field = create_arguments("floor"),
  slope = create_arguments({ 1, 2 }),
  mask = create_arguments("sites"),
  cell = create_arguments("floor"),
  near = create_arguments("sites", 8),
  rect = create_arguments("from", "to"),
  disc = create_arguments("to", 40),
  line = create_arguments("line", 5),
  polygon = create_arguments("line"),
  voronoi = create_arguments("sites"),
  path = create_arguments("from", "to"),
  road = create_arguments("from", "to"),
  objects = create_arguments(),
  columns = create_arguments({}, "zone", "type"),
  object = create_arguments(1000001),
  level = create_arguments(0),
  zone_at = create_arguments("to"),
  scope = create_arguments("name", math.random),
  graph = create_arguments(),
  coarsen = create_arguments("floor", 5),
  refine = create_arguments("coarse", 5),
  tileset = create_arguments("forge"),
  capture = create_arguments({ 0, 0 }, { 4, 4 }),
  detour = create_arguments("line", "dry"),
  clip = create_arguments("line", "floor"),
  project = create_arguments("to", "line"),
  crossings = create_arguments("line", "other"),
  distance = function()
    return fixtures.floor:pick(40), { through = fixtures.floor }
  end,
  walk = function()
    return fixtures.floor:pick(), fixtures.to
  end,
  get_costs = create_arguments(),
  find_starts = function()
    return 8, { score = fixtures.noise + 2, spacing = 4 }
  end,
  walks = function()
    return fixtures.floor:pick()
  end,
  network = function()
    return { fixtures.line, fixtures.other }, 2
  end,
})
add_case("Mask.operators", function()
  return (fixtures.caves | fixtures.specks) & ~fixtures.floor - fixtures.specks
end)
add_case("Field.operators", function()
  return fixtures.noise * 2 + fixtures.noise
end)
add_case("Graph.embed", function(map)
  return create_ladder_graph(map, fixtures.zones):embed()
end)

for name, call in pairs {
  try = function(map)
    map:add_start(fixtures.from)
    map:set_team(1, 1)
    map:note("a note")
  end,
  paint = function(map)
    map:paint(fixtures.caves, "grass")
  end,
  stamp = function(map)
    map:stamp(fixtures.sheet)
  end,
  reserve = function(map)
    map:reserve(fixtures.floor)
  end,
  obstruct = function(map)
    map:obstruct(fixtures.specks, "rock")
  end,
  show = function(map)
    map:show("noise", fixtures.noise)
  end,
  put_objects = function(map)
    map:try(function()
      map:put_objects("tree", map:vacant():sample(0.0025))
      rmg.fail("undo")
    end)
  end,
  find_object_cells = function(map)
    return map:find_object_cells()
  end,
  put = function(map)
    map:put("tree", map:vacant():pick())
  end,
  place = function(map)
    map:place("gold_mine", { count = fixtures.objects, at_least = 0 })
  end,
  guard = function(map)
    map:guard(fixtures.chests, { strength = 5000 })
  end,
  connect = function(map)
    map:connect(table.move(fixtures.sites, 1, 8, 1, {}))
  end,
  apply_rules = function(map)
    map:apply_rules(EROSION_RULES)
  end,
  synthesize_tiles = function(map)
    map:synthesize_tiles(ROOM_SAMPLE)
  end,
  place_prefabs = function(map)
    map:place_prefabs(map:tileset("castle"), "chamber", { count = fixtures.objects // 4, at_least = 0 })
  end,
  assemble_prefabs = function(map)
    map:remove_objects { type = "chest" }
    map:assemble_prefabs(map:tileset("castle"), ROOM_GRAPH, { keep_reachable = false })
  end,
  partition = function(map)
    map:partition(create_ladder_graph(map, fixtures.zones // 2):embed())
  end,
} do
  add_case("Map." .. name, call, true)
end

return t
