const form = document.getElementById("choices");

function show() {
  const measure = form.elements.measure.value;
  const language = form.elements.language.value;
  for (const view of document.querySelectorAll("[data-measure]")) {
    view.hidden = view.dataset.measure !== measure || view.dataset.language !== language;
  }
  for (const entry of document.querySelectorAll("[data-entry]")) {
    entry.hidden = language !== "" && entry.dataset.entry !== language;
  }
}

form.hidden = false;
form.addEventListener("change", show);
// Going back restores the form's choices without a change event.
addEventListener("pageshow", show);
