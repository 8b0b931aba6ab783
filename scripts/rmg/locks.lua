-- Determines which stages are copied from the base map.
local tables = require "rmg.tables"
local validation = require "rmg.validation"

local locks = {}

---@class rmg.ResolvedLocks
---@field locked_ids string[] in stage order
---@field held_ids string[] those of `locked_ids` that are locked only because edits depend on them
---@field forced_by table<string, string> for each broken lock, the rerolled stage that broke it

---Returns whether `stage` is kept under any lock.
---@param stage rmg.Stage
---@return boolean
function locks.is_layout(stage)
  return stage.layout or stage.layout == nil and stage.id == "layout"
end

---Returns the set of stages that the base map's edits hold: those of `pass`, and all that they are forced by.
---@param stages rmg.Stage[]
---@param pass { hold: string[], hold_dependencies_of: string[] }
---@return table<string, boolean>
local function find_held_stages(stages, pass)
  local is_held = tables.create_set(pass.hold)
  local holds_dependencies = tables.create_set(pass.hold_dependencies_of)
  for index = #stages, 1, -1 do
    local stage = stages[index]
    if is_held[stage.id] or holds_dependencies[stage.id] then
      for _, id in ipairs(stage.forced_by or {}) do
        is_held[id] = true
      end
    end
  end
  return is_held
end

---Returns the ids of the other stages that a lock on `stage_id` requires, in stage order: the layout and, transitively,
---those in `forced_by`.
---@param stages rmg.Stage[]
---@param stage_id string
---@return string[]
function locks.list_dependencies(stages, stage_id)
  local root_ids = { stage_id }
  for _, stage in ipairs(stages) do
    if locks.is_layout(stage) then
      table.insert(root_ids, stage.id)
    end
  end
  local is_required = find_held_stages(stages, { hold = root_ids, hold_dependencies_of = {} })
  local dependency_ids = {}
  for _, stage in ipairs(stages) do
    if is_required[stage.id] and stage.id ~= stage_id then
      table.insert(dependency_ids, stage.id)
    end
  end
  return dependency_ids
end

---Returns the first stage in the `forced_by` of `stage` that is not locked.
---@param stage rmg.Stage
---@param is_locked table<string, boolean>
---@return string?
local function find_rerolled_dependency(stage, is_locked)
  for _, id in ipairs(stage.forced_by or {}) do
    if not is_locked[id] then
      return id
    end
  end
end

---Combines `job.locks` with the stages that edits hold, and notes each lock that was added or broken.
---@param stages rmg.Stage[]
---@param stage_count integer the number of stages that run
---@param job rmg.Job
---@param notes string[]
---@return rmg.ResolvedLocks
function locks.resolve_locks(stages, stage_count, job, notes)
  if #job.locks > 0 and not job.base then
    validation.raise_error("there is no base map to keep the locked stages from", "add `--base MAP.json`")
  end
  local is_requested = {}
  for _, name in ipairs(job.locks) do
    local _, stage = tables.get_item(stages, "id", name, "stage")
    is_requested[stage.id] = true
  end
  local is_held = find_held_stages(stages, job.pass)
  local has_held_stages = next(is_held) ~= nil
  local is_locked = {}
  local resolved = { locked_ids = {}, held_ids = {}, forced_by = {} }
  for index = 1, stage_count do
    local stage = stages[index]
    local id = stage.id
    local is_in_base = job.base and job.base.stage_seeds[id]
    if is_requested[id] and not is_in_base then
      validation.raise_error(("the base map has no stage `%s` to keep"):format(id))
    end
    if locks.is_layout(stage) then
      is_requested[id] = #job.locks > 0
      is_held[id] = has_held_stages
    end
    if is_in_base and (is_requested[id] or is_held[id]) then
      local rerolled_id = find_rerolled_dependency(stage, is_locked)
      if rerolled_id then
        resolved.forced_by[id] = rerolled_id
        table.insert(notes, ("`%s` could not stay locked, because `%s` was rerolled"):format(id, rerolled_id))
      else
        is_locked[id] = true
        table.insert(resolved.locked_ids, id)
        if not is_requested[id] then
          table.insert(resolved.held_ids, id)
        end
      end
    end
  end
  if #resolved.held_ids > 0 then
    table.insert(notes, ("kept `%s`, because the edits depend on them"):format(table.concat(resolved.held_ids, "`, `")))
  end
  return resolved
end

---Returns those of `locked_ids` that `parameter` affects. A parameter without a stage affects all of them.
---@param template rmg.Template
---@param parameter rmg.Parameter
---@param locked_ids string[]
---@return string[]
local function list_locked_readers(template, parameter, locked_ids)
  local has_stage = tables.find_item(template.stages, "id", parameter.stage)
  local is_reader = tables.create_set(parameter.read_by or {})
  local reader_ids = {}
  for _, id in ipairs(locked_ids) do
    if not has_stage or id == parameter.stage or is_reader[id] then
      table.insert(reader_ids, id)
    end
  end
  return reader_ids
end

---Names an edit that holds the stage `stage_id`: preferably an object of a stage that depends on it.
---@param stages rmg.Stage[]
---@param stage_id string
---@param edit_labels table<string, string>
---@return string
local function describe_holding_edit(stages, stage_id, edit_labels)
  local label = edit_labels[stage_id]
  for id, other_label in pairs(edit_labels) do
    if tables.create_set(locks.list_dependencies(stages, id))[stage_id] then
      label = other_label
    end
  end
  return label and "the edited " .. label or "an edit"
end

---Notes each parameter whose value changed although a stage that it affects is locked.
---@param template rmg.Template
---@param job rmg.Job
---@param values table<string, any>
---@param resolved rmg.ResolvedLocks
---@param notes string[]
function locks.note_parameter_changes(template, job, values, resolved, notes)
  local is_held = tables.create_set(resolved.held_ids)
  for _, parameter in ipairs(template.parameters) do
    local key = parameter.key
    local old_value = (job.previous_parameters or job.base.parameters)[key]
    if old_value ~= nil and old_value ~= values[key] then
      local ids_by_cause = {}
      for _, id in ipairs(list_locked_readers(template, parameter, resolved.locked_ids)) do
        local edit = is_held[id] and describe_holding_edit(template.stages, id, job.pass.edit_labels)
        local cause = edit and "held by " .. edit or "locked"
        ids_by_cause[cause] = tables.append_all(ids_by_cause[cause] or {}, { id })
      end
      for cause, ids in pairs(ids_by_cause) do
        local subject = #ids == 1 and "stage `%s` is" or "stages `%s` are"
        local note = "parameter `%s` changed from %s to %s, but " .. subject .. " %s"
        table.insert(notes, note:format(key, old_value, values[key], table.concat(ids, "`, `"), cause))
      end
    end
  end
end

return locks
