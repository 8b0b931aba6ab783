-- Makes the variables of scripts behave like the map: a failed attempt undoes its assignments, and a locked stage
-- repeats them. A built-in template is not tracked: tests/shared_variables.rs shows that its stages assign none.
local core = require "rmg.core"
local decoding = require "rmg.variable_decoding"
local encoding = require "rmg.variable_encoding"
local snapshots = require "rmg.snapshots"
local state = require "rmg.state"
local variable_values = require "rmg.variable_values"

local variables = {}

-- The prefix of the key in `map.data` under which a stage's changes are stored.
local DATA_KEY_PREFIX = "$variables:"
local MAP_ID = 0
local UNSTORABLE_HINT = "pass values between stages in `map.data`, keep caches in `map.cache`, or unlock the stage"

---A slot that a locked stage could not restore. It is nil until a later stage assigns it.
---@class rmg.MissingValue: rmg.SlotWrite
---@field stage rmg.Stage
---@field is_read boolean also true if reads cannot be observed
---@field is_recomputed? boolean a later stage assigned an equal value, as a memoizing function does

---@class rmg.VariableCheckpoint
---@field baseline rmg.Snapshot
---@field overlay rmg.Snapshot the nodes that differed from `baseline`, or that it lacks
---@field module_count integer
---@field missing_count integer

---The state at the start of the current stage. It is nil unless a template is tracked.
---@type rmg.Snapshot
local baseline
---@type rmg.Run
local current_run
---@type rmg.Template
local template
---@type table<string, any>
local handles = { inf = math.huge, ["-inf"] = -math.huge, metatable = core.METATABLE_KEY }
---@type rmg.MissingValue[]
local missing_values = {}
---The missing values of each table whose reads are observed, by key.
---@type table<table, table<any, rmg.MissingValue>>
local observed_tables = {}

---Returns the values from which the stages after `stage_index`, the checks and the exporters can reach variables.
---@param stage_index integer
---@return any[]
local function list_roots(stage_index)
  ---@type any[]
  local roots = { template.checks, template.metrics, template.exports }
  for index = stage_index + 1, #template.stages do
    roots[#roots + 1] = template.stages[index].run
  end
  -- Any function can call `require`.
  for _, module in ipairs(core.script_modules) do
    roots[#roots + 1] = module.value
  end
  return roots
end

---Starts to track the variables of `run.template`.
---@param run rmg.Run
function variables.start_tracking(run)
  if not core.has_user_scripts() then
    return
  end
  current_run = run
  template = run.template
  local library_tables = snapshots.library_tables
  library_tables[core] = true
  library_tables[state] = true
  library_tables[template] = false
  handles.cell = core.get_raw_metatable((run.map:cell { 0, 0 }))
  handles.prefab = core.RECORD_METATABLES.prefab
  handles.door = core.RECORD_METATABLES.door
  handles.data = run.map.data
  baseline = snapshots.capture(list_roots(0))
  -- A module that a stage loads counts from its state after loading.
  function core.on_module_load(value)
    snapshots.extend(baseline, { value })
  end
end

---@return rmg.VariableCheckpoint? checkpoint nil if nothing is tracked
function variables.create_checkpoint()
  return baseline
    and {
      baseline = baseline,
      overlay = snapshots.capture(snapshots.find_changed_nodes(baseline), baseline.slots),
      module_count = #core.script_modules,
      missing_count = #missing_values,
    }
end

---Undoes the assignments since `checkpoint`. Modules that were loaded since then will load again, because loading one
---may have assigned the variables of others.
---@param checkpoint? rmg.VariableCheckpoint
function variables.roll_back(checkpoint)
  if checkpoint then
    baseline = checkpoint.baseline
    snapshots.restore(baseline)
    snapshots.restore(checkpoint.overlay)
    core.unload_modules(checkpoint.module_count)
    for index = #missing_values, checkpoint.missing_count + 1, -1 do
      missing_values[index] = nil
    end
  end
end

---@param node rmg.StateNode
---@param key any
---@return any id equal for all functions that share an upvalue
local function get_owner_id(node, key)
  return type(node) == "function" and core.get_upvalue_id(node, key) or node
end

---Marks the missing values that have been assigned an equal value.
local function detect_recomputed_values()
  for _, missing in ipairs(missing_values) do
    local value = not missing.is_recomputed and core.read_slots(missing.node)[missing.key]
    if value and missing.change.fingerprint then
      missing.is_recomputed = variable_values.compute_fingerprint(value, baseline) == missing.change.fingerprint
    end
  end
end

---@param stage rmg.Stage
---@param p table
---@return rmg.VariableScope
local function create_scope(stage, p)
  handles.parameters = p
  return { snapshot = baseline, stage_function = stage.run, handles = handles, map = current_run.map }
end

---Stores, in the data of the stage that has just run, its assignments to variables that later code can reach.
---@param stage_index integer
---@param p table the parameters that the stage received
function variables.save_changes(stage_index, p)
  local changed_nodes = baseline and snapshots.find_changed_nodes(baseline) or {}
  if not changed_nodes[1] then
    return
  end
  detect_recomputed_values()
  local reachable = snapshots.capture(list_roots(stage_index)).slots
  local reachable_ids = {}
  for _, node in ipairs(changed_nodes) do
    if reachable[node] then
      for _, key in ipairs(snapshots.find_changed_keys(baseline.slots[node], reachable[node])) do
        reachable_ids[get_owner_id(node, key)] = true
      end
    end
  end
  -- A function that the stage created is not in `baseline`, but it may share an upvalue with one that is.
  for node, slots in core.raw_next, reachable do
    if type(node) == "function" and not baseline.slots[node] then
      for key in core.raw_next, slots do
        reachable_ids[get_owner_id(node, key)] = true
      end
    end
  end

  local stage = template.stages[stage_index]
  local record = encoding.encode_changes(create_scope(stage, p), changed_nodes, function(node, key)
    local id = get_owner_id(node, key)
    local is_reachable = reachable_ids[id] == true
    -- An upvalue is recorded once, however many functions share it.
    reachable_ids[id] = id == node and is_reachable
    return is_reachable
  end)
  if record.changes[1] then
    core.set_property("map", MAP_ID, DATA_KEY_PREFIX .. stage.id, record)
  end
  baseline = snapshots.capture(list_roots(0))
end

---@param stage rmg.Stage
---@param change rmg.VariableChange
---@return table diagnostic
local function describe_unstorable(stage, change)
  local message = "cannot lock stage `%s`: it assigns `%s`, which later code can read, and the map cannot store %s"
  message = message:format(stage.id, change.name, change.unstorable)
  return { message = message, hint = UNSTORABLE_HINT, trace = stage.trace }
end

---Sets `missing.is_read` when a script reads the slot, or at once if that cannot be observed.
---@param missing rmg.MissingValue
local function observe_reads(missing)
  local node = missing.node
  if type(node) == "table" and missing.key ~= core.METATABLE_KEY and math.type(missing.key) ~= "integer" then
    if not core.get_raw_metatable(node) then
      local missing_by_key = {}
      observed_tables[node] = missing_by_key
      snapshots.library_tables[node] = false
      setmetatable(node, {
        __index = function(_, key)
          if missing_by_key[key] then
            missing_by_key[key].is_read = true
          end
        end,
        __pairs = function()
          for _, other in core.raw_next, missing_by_key do
            other.is_read = true
          end
          return next, node, nil
        end,
      })
    end
    if observed_tables[node] then
      observed_tables[node][missing.key] = missing
      missing.is_read = false
    end
  end
end

---Repeats the assignments of a locked stage.
---@param stage_index integer
---@param p table the parameters that the stage would receive
function variables.restore_changes(stage_index, p)
  local stage = baseline and template.stages[stage_index] --[[@as rmg.Stage]]
  local record = stage and core.get_property("map", MAP_ID, DATA_KEY_PREFIX .. stage.id)
  if not record then
    return
  end
  local writes = decoding.decode_changes(create_scope(stage, p), record, function(name)
    local message = ("cannot lock stage `%s`: it assigned `%s`, which no longer exists"):format(stage.id, name)
    error({ message = message, hint = "unlock the stage", trace = stage.trace })
  end)
  for _, write in ipairs(writes) do
    if not write.node then
      error(describe_unstorable(stage, write.change))
    end
    core.write_slot(write.node, write.key, write.value)
    if write.change.unstorable then
      ---@cast write rmg.MissingValue
      write.stage = stage
      write.is_read = true
      table.insert(missing_values, write)
      observe_reads(write)
    end
  end
  baseline = snapshots.capture(list_roots(0))
end

---Raises an error if the run may have read a variable that a locked stage could not restore.
---@param cause? table the diagnostic of a script error, which such a read may have caused
function variables.check_missing_values(cause)
  detect_recomputed_values()
  for _, missing in ipairs(missing_values) do
    if missing.is_read and not missing.is_recomputed then
      local diagnostic = describe_unstorable(missing.stage, missing.change)
      diagnostic.details = cause and { "without it: " .. cause.message }
      error(diagnostic)
    end
  end
end

return variables
