// What a pointer does on the canvas, besides moving the camera.

const NOWHERE = { x: -1e6, y: -1e6 };

/** Calls `emit(type, point, event)` for each "point", "pick" and "hold". */
export function watchGestures(element, network, emit) {
  const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  element.addEventListener("pointermove", (event) => event.buttons || emit("point", pointOf(event)));
  element.addEventListener("pointerleave", () => emit("point", NOWHERE));

  // vis-network reports a hold as a click too, which would open the note that is held.
  let press;
  element.addEventListener("pointerdown", (event) => {
    press = event.isPrimary && event.button === 0 ? event : undefined;
  });
  element.addEventListener("pointerup", (event) => {
    if (press) emit("pick", pointOf(event), event);
    press = undefined;
  });
  network.on("dragStart", () => (press = undefined));
  network.on("hold", ({ pointer }) => {
    if (!press || press.pointerType === "mouse") return;
    press = undefined;
    emit("hold", pointer.DOM);
  });
}
