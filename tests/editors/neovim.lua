-- What a person would do in Neovim, through the functions that its default keys call.
-- The steps run in a coroutine, so that Neovim handles keys and replies between them.
local function wait(what, condition)
  local deadline = vim.uv.now() + 30000
  repeat
    assert(vim.uv.now() < deadline, "never happened: " .. what)
    coroutine.yield()
  until condition()
end

local function await(what, condition)
  wait(what, condition)
  io.write("neovim: ", what, "\n")
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

local function is_open(name)
  return vim.api.nvim_buf_get_name(0):find(name, 1, true) ~= nil
end

local function go(file, word)
  vim.cmd.drop(file)
  wait("the server attaches", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(word, "c") > 0, word)
end

local function underlined()
  local found = {}
  for _, each in ipairs(vim.diagnostic.get(0)) do
    found[each.code] = vim.api.nvim_buf_get_text(0, each.lnum, each.col, each.end_lnum, each.end_col, {})[1]
  end
  return found
end

local function hover(words)
  vim.lsp.buf.hover()
  await("a hover says " .. words, function()
    local window = vim.b.lsp_floating_preview
    return window and vim.api.nvim_win_is_valid(window)
      and text(vim.api.nvim_win_get_buf(window)):find(words, 1, true) ~= nil
  end)
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
end

local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(each) return each.title == title end })
end

local steps = coroutine.create(function()
  go(".memory/refunds.md", "gotca")
  await("three faults are underlined exactly", function()
    return vim.deep_equal(underlined(), {
      ["misspelled-type"] = "gotca", ["dead-link"] = "[[no-such-note]]", outdated = "apply_coupon",
    })
  end)
  act("Change to gotcha")
  await("a code action corrects the type", function()
    return text():find("type: gotcha") and not underlined()["misspelled-type"]
  end)

  vim.api.nvim_input("Go🔑 [[gue<C-x><C-o>")
  wait("a completion is offered", function() return vim.fn.getline("$"):find("guest") end)
  vim.api.nvim_input("<Esc>")
  await("a link is completed", function() return vim.fn.getline("$") == "🔑 [[guest-carts]]" end)

  go(".memory/refunds.md", "money-in")
  hover("whole cents")
  vim.lsp.buf.definition()
  await("a link leads to its memory", function() return is_open("money-in-cents.md") end)
  go(".memory/money-in-cents.md", "compute_total")
  vim.lsp.buf.definition()
  await("an identifier leads to its line", function() return is_open("cart.py") and vim.fn.line(".") == 4 end)

  go("shop/cart.py", "compute_total")
  hover("Never round it again")
  await("lenses show the file's memories", function() return #vim.lsp.codelens.get({ bufnr = 0 }) == 3 end)
  vim.ui.select = function(items, _, chosen) chosen(items[1], 1) end
  vim.fn.cursor(1, 1)
  vim.lsp.codelens.run()
  await("a lens opens its memory", function() return is_open(".memory/") end)

  go(".memory/refunds.md", "money-in")
  vim.lsp.buf.rename("billing/cents")
  await("a rename moves the file, and its link in unsaved text", function()
    return vim.uv.fs_stat(".memory/billing/cents.md") and text():find("[[cents]]", 1, true) ~= nil
  end)

  vim.lsp.buf.workspace_symbol("expiring guest")
  await("symbols are searched", function()
    return (vim.fn.getqflist()[1] or { text = "" }).text:find("Guest carts") ~= nil
  end)
  vim.cmd.cclose()

  go(".memory/new.md", "^")
  vim.api.nvim_input("i--<C-x><C-o>")
  wait("a header is offered", function() return text() == "---" end)
  vim.api.nvim_input("<C-y>Stock is counted at night.<Esc>")
  await("a new file gets a whole header", function()
    return text():find("^%-%-%-\ntags: .*\n%-%-%-\n\nStock is counted at night.$") ~= nil
  end)

  go("shop/tax.py", "add_tax")
  act("Start a memory about this file")
  await("a memory is started from code", function() return text():find("paths: [shop/tax.py]", 1, true) ~= nil end)
  vim.fn.append("$", "Tax is rounded down.")
  vim.cmd("silent wall")
  vim.cmd("qall!")
end)

local function resume()
  local is_fine, fault = coroutine.resume(steps)
  if not is_fine then
    io.stderr:write(debug.traceback(steps, fault), "\n", text(), "\n")
    vim.cmd("cquit")
  end
  vim.defer_fn(resume, 50)
end
vim.schedule(resume)
