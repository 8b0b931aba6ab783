-- Runs an exporter, and implements the methods of its `out` argument that the core does not.
local core = require "rmg.core"
local state = require "rmg.state"
local validation = require "rmg.validation"
local variables = require "rmg.variables"

local exports = {}

---@class rmg.Output
local Output = core.Output
local OUTPUT_METATABLE = { __index = Output, __metatable = "rmg.Output" }

---Escapes `text` for an XML element or attribute. Characters that XML forbids are removed.
---@param text string|number|boolean
---@return string
function Output:xml(text) -- luacheck: no self
  if type(text) ~= "number" and type(text) ~= "boolean" then
    validation.check_type(text, "string", "text for XML")
  end
  return core.escape_xml(tostring(text))
end

---Adds `text` to the report's notes, prefixed with the format.
---@param text string
function Output:warn(text)
  table.insert(self.notes, ("%s: %s"):format(self.format, validation.check_type(text, "string", "a warning")))
end

---Runs `exporter` on the finished map of `run`.
---@param exporter rmg.Exporter
---@param options table<string, any> the values of its options
---@param run rmg.Run
---@param p table
function exports.run_exporter(exporter, options, run, p)
  local out = setmetatable({
    format = exporter.id,
    name = run.job.output_name,
    title = run.report.name,
    notes = run.report.notes,
    generation = core.create_read_only(run.report.request, "export"),
    options = core.create_read_only(options, "export"),
  }, OUTPUT_METATABLE)
  local checkpoint = core.create_checkpoint()
  local seed = core.derive_seed(run.job.seed .. ":export:" .. exporter.id)
  local ok, diagnostic = state.pcall_with_seed(seed, exporter.write, run.map, out, p)
  if not ok then
    variables.check_missing_values(diagnostic)
    diagnostic.message = ("%s (export %s)"):format(diagnostic.message, exporter.id)
    -- The lines of a built-in exporter explain only its own bugs.
    while diagnostic.kind ~= "script" and diagnostic.trace[1] and diagnostic.trace[1].file:find("^<rmg>/") do
      table.remove(diagnostic.trace, 1)
    end
    error(diagnostic)
  end
  -- The map file must not depend on which formats are exported.
  state.roll_back(checkpoint)
end

return exports
