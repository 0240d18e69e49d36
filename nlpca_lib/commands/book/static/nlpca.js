// An explorer holds every frame, and its slider chooses the one that shows.
document.addEventListener("input", ({ target: slider }) => {
  const explorer = slider.closest(".explorer");
  if (!explorer) return;
  const frames = explorer.querySelectorAll("img");
  frames.forEach((frame, position) => (frame.hidden = position !== slider.valueAsNumber));
  const { label } = frames[slider.valueAsNumber].dataset;
  explorer.querySelector("output").textContent = label;
  slider.setAttribute("aria-valuetext", label);
});

// Paper cannot be unfolded.
window.addEventListener("beforeprint", () => {
  document.querySelectorAll("article details").forEach((answer) => (answer.open = true));
});
