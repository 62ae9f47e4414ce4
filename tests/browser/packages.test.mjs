import assert from "node:assert/strict";
import { test } from "node:test";
import { editedTask, press } from "./diff-support.mjs";
import { button } from "./support.mjs";

function npmProject(dependencies, locked) {
  const packages = Object.fromEntries(
    Object.entries(locked).map(([name, entry]) => [`node_modules/${name}`, entry]),
  );
  const text = (value) => `${JSON.stringify(value, null, 2)}\n`;
  return {
    "package.json": text({ name: "shop", dependencies }),
    "package-lock.json": text({ lockfileVersion: 3, packages: { "": { dependencies }, ...packages } }),
  };
}

test("a diff lists its packages, and rejecting one takes it out until Undo", async (t) => {
  const task = await editedTask(
    t,
    npmProject({}, {}),
    npmProject(
      { "<b>big</b>": "^2" },
      {
        "<b>big</b>": { version: "2.1.0", integrity: "a", dependencies: { native: "1" } },
        native: { version: "1.0.0", integrity: "b", hasInstallScript: true },
      },
    ),
  );
  const page = await task.open();
  const packages = page.getByRole("group", { name: "Packages" });
  await packages.getByText("Adds <b>big</b> 2.1.0").waitFor();
  await packages.getByText("native runs a script as it is installed").waitFor();
  await button(packages, "with 1 other package").click();
  await packages.getByText("Adds native 1.0.0").waitFor();

  await button(packages, "Reject").click();
  await page.getByLabel("Reason").fill("It builds C");
  await button(page, "Take it out").dblclick();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await packages.waitFor({ state: "detached" });
  assert.deepEqual(await task.repository.hunks(task.id), []);

  await press(page, "u");
  await packages.waitFor();
});
