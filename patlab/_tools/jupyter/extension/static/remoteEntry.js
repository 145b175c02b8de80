// A JupyterLab extension, written by hand: it imports nothing, so it needs no build step.
(() => {
  // These three are also in patlab/_core/explorers.py.
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  const ASLEEP = "To get the controls ({}), run all the cells: choose Run > Run All Cells.";
  const ASLEEP_PATTERN = /^(?:To get the controls \((.*)\), run all|Run this cell to get the controls: (.*))/;

  /** Put advice in place of each explorer's controls. Its picture is another output, and stays. */
  function dropControls(notebookModel) {
    for (const { outputs } of notebookModel.cells) {
      for (let i = 0; i < (outputs?.length ?? 0); i++) {
        const { data } = outputs.get(i);
        const match = ASLEEP_PATTERN.exec(data["text/plain"] ?? "");
        const advice = match && ASLEEP.replace("{}", () => match[1] ?? match[2]);
        if (match && (WIDGET in data || data["text/plain"] !== advice)) {
          const output = { output_type: "display_data", metadata: {} };
          outputs.set(i, { ...output, data: { "text/plain": advice } });
        }
      }
    }
  }

  /** Controls stop working when their notebook is closed, and when its kernel ends. */
  function watchKernel(context) {
    const drop = () => dropControls(context.model);
    context.ready.then(drop);
    context.sessionContext.kernelChanged.connect(drop);
    context.sessionContext.statusChanged.connect((_, status) => {
      if (["restarting", "autorestarting", "dead"].includes(status)) drop();
    });
  }

  /** JupyterLab ignores the description in a picture's metadata. */
  function describePictures(notebook) {
    for (const image of notebook.node.querySelectorAll(".jp-RenderedImage img:not([alt])")) {
      const area = notebook.widgets.find((cell) => cell.node.contains(image))?.outputArea;
      const index = area?.widgets.findIndex((output) => output.node.contains(image)) ?? -1;
      const description = index >= 0 && area.model.get(index)?.metadata["image/png"]?.alt;
      if (description) image.alt = description;
    }
  }

  /** ipywidgets does not tie a slider to its label, and announces a position for its value. */
  function nameSliders(notebook) {
    for (const slider of notebook.node.querySelectorAll(".patlab-explorer .widget-slider")) {
      const name = slider.querySelector(".widget-label").textContent;
      const handle = slider.querySelector("[role=slider]");
      const readout = slider.querySelector(".widget-readout");
      handle?.setAttribute("aria-label", name);
      handle?.setAttribute("aria-valuetext", readout.textContent);
      if (readout.isContentEditable) {
        readout.setAttribute("role", "textbox");
        readout.setAttribute("aria-label", `value of ${name}`);
      }
    }
  }

  /** The notebook would take the arrow keys from a list, and Enter from a button. */
  function prepareOtherControls(notebook) {
    for (const control of notebook.node.querySelectorAll(".patlab-explorer :is(select, button)")) {
      control.dataset.lmSuppressShortcuts = "true";
    }
    for (const player of notebook.node.querySelectorAll(".patlab-explorer .widget-play")) {
      const names = ["play or pause", "stop", "repeat"];
      player.querySelectorAll("button").forEach((button, i) => {
        button.title = button.ariaLabel = names[i];
      });
    }
  }

  /** An unanswered question must raise, to earn no marks, but it need not look like an error. */
  function calmUnanswered(notebook) {
    for (const error of notebook.node.querySelectorAll("[data-mime-type$='jupyter.stderr']")) {
      if (/^○ \S+: not attempted/.test(error.textContent)) error.style.background = "none";
    }
  }

  /** A click on a folded check selects it. Unfolding would show the hints for every mistake. */
  function keepCheckFolded(notebook, click) {
    const folded = click.target.closest(".jp-InputPlaceholder");
    const cell = folded && notebook.widgets.find(({ node }) => node.contains(folded));
    const role = cell?.model.getMetadata("nbgrader");
    if (role?.grade && !role.solution && notebook.model.getMetadata("patlab")) {
      click.stopPropagation();
    }
  }

  const watched = new WeakSet(); // two views of one notebook share a context

  function createNew(panel, context) {
    if (!watched.has(context)) watchKernel(context);
    watched.add(context);
    const observer = new MutationObserver(() => {
      describePictures(panel.content);
      nameSliders(panel.content);
      prepareOtherControls(panel.content);
      calmUnanswered(panel.content);
    });
    panel.content.node.addEventListener("click", (e) => keepCheckFolded(panel.content, e), true);
    observer.observe(panel.content.node, { childList: true, subtree: true });
    return { isDisposed: false, dispose: () => observer.disconnect() };
  }

  const plugin = {
    id: "patlab:explorers",
    autoStart: true,
    activate: (app) => void app.docRegistry.addWidgetExtension("Notebook", { createNew }),
  };

  // The form in which JupyterLab loads a prebuilt extension: a module federation container.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.patlab = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
