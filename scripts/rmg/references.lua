-- Validates the names by which a template's stages, parameters and checks refer to each other.
local checks = require "rmg.checks"
local tables = require "rmg.tables"
local validation = require "rmg.validation"

local references = {}

---Returns the index of the item `id` in `list`. An unknown `id` raises an error at the line of `declaration`.
---@param declaration { trace: table }
---@param list { id: string }[]
---@param id string
---@param category string
---@return integer
local function resolve_reference(declaration, list, id, category)
  return (validation.call_with_trace(declaration.trace, tables.get_item, list, "id", id, category))
end

---Raises an error at the first declaration of `template` that has an invalid reference.
---@param template rmg.Template
function references.check_references(template)
  local stages = template.stages
  for index, stage in ipairs(stages) do
    for _, id in ipairs(stage.forced_by or {}) do
      if resolve_reference(stage, stages, id, "stage") >= index then
        local message = ("`%s` can be forced only by stages before it, not by `%s`"):format(stage.id, id)
        error({ message = message, trace = stage.trace })
      end
    end
  end
  for _, parameter in ipairs(template.parameters) do
    if parameter.stage and not template.parameter_groups[parameter.stage] then
      resolve_reference(parameter, stages, parameter.stage, "stage")
    end
    for _, id in ipairs(parameter.read_by or {}) do
      resolve_reference(parameter, stages, id, "stage")
    end
  end
  for _, check in ipairs(template.checks) do
    if check.metric then
      resolve_reference(check, template.metrics, check.metric, "metric")
    end
    if check.stage then
      resolve_reference(check, stages, check.stage, "stage")
    end
    if checks.BUILT_IN[check.id] then
      error({ message = ("`%s` is a built-in check; choose another name"):format(check.id), trace = check.trace })
    end
  end
end

return references
