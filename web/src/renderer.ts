// Draws a picture: culls what is outside the viewport, and chooses the level of detail.

import { Look, type Theme } from "./answers";
import type { Camera } from "./camera";
import { type Emphasis, Role, roleColours } from "./emphasis";
import { FONT_FAMILY, Painter } from "./painter";
import { css, overlaps, type Picture, type Rect, type Shape, titleOf } from "./picture";
import { Raster } from "./raster";

const SCALE_FOR_CURVES = 0.3;
export const SCALE_FOR_TITLES = 0.33;
const SCALE_FOR_ROWS = 0.5;
/** A canvas without a GPU draws about this many boxes and lines in a frame's time. */
const MAX_VECTOR_ITEMS = 900;
const MAX_FRAME_LABELS = 60;

export interface Scene {
  picture: Picture;
  isDark: boolean;
  emphasis: Emphasis;
  canToggle(shape: Shape): boolean;
}

function overlapping<T extends Rect>(items: T[], bounds: Rect): T[] {
  const found: T[] = [];
  for (const item of items) if (overlaps(item, bounds)) found.push(item);
  return found;
}

/** The indices of the picture's own texts that may reach into `bounds`. */
function textsIn({ texts }: Picture, bounds: Rect): number[] {
  const found: number[] = [];
  for (let i = 0; i < texts.length; ++i)
    if (overlaps({ x: texts[i][0] - 20, y: texts[i][1] - 14, w: 900, h: 18 }, bounds)) found.push(i);
  return found;
}

export class Renderer {
  private readonly pen: CanvasRenderingContext2D;
  private raster?: Raster;

  constructor(private readonly canvas: HTMLCanvasElement) {
    const pen = canvas.getContext("2d", { alpha: false });
    if (!pen) throw new Error("this browser has no canvas");
    this.pen = pen;
  }

  draw({ picture, isDark, emphasis, canToggle }: Scene, camera: Camera): void {
    const { pen, canvas } = this;
    const theme = isDark ? picture.dark : picture.light;
    const viewport = camera.viewport();
    const bounds = { x: viewport.x - 12, y: viewport.y - 12, w: viewport.w + 24, h: viewport.h + 24 };
    const shapes = overlapping(picture.shapes, bounds);
    const lines = overlapping(picture.lines, bounds);
    const density = canvas.width / camera.w;
    const [scale, x, y] = [
      camera.scale * density,
      Math.round(camera.x * density),
      Math.round(camera.y * density),
    ];
    const isDetailed =
      camera.scale >= SCALE_FOR_CURVES &&
      (shapes.length + lines.length <= MAX_VECTOR_ITEMS || camera.scale >= 0.7);
    const painter = new Painter(pen, picture, theme, emphasis, roleColours(isDark));

    pen.resetTransform();
    if (isDetailed) {
      pen.fillStyle = css(theme.page);
      pen.fillRect(0, 0, canvas.width, canvas.height);
    } else {
      if (this.raster?.width !== canvas.width || this.raster.height !== canvas.height)
        this.raster = new Raster(canvas.width, canvas.height);
      this.raster.paint(shapes, lines, theme, { x, y, sx: scale, sy: scale }, emphasis);
      pen.putImageData(this.raster.image, 0, 0);
    }
    pen.setTransform(scale, 0, 0, scale, x + 0.5, y + 0.5);
    if (isDetailed) painter.geometry(shapes, lines);
    const chosen = lines.filter((line) => emphasis.lines[line.index] !== Role.none);
    painter.selection(
      shapes.filter((shape) => emphasis.shapes[shape.index] !== Role.none),
      isDetailed || chosen.length < MAX_VECTOR_ITEMS / 4 ? chosen : [],
      camera.scale,
    );
    if (camera.scale < SCALE_FOR_TITLES) {
      this.frameLabels(shapes, theme, camera, density);
      return;
    }
    const hasRows = isDetailed && camera.scale >= SCALE_FOR_ROWS;
    const loose = hasRows ? textsIn(picture, bounds) : [];
    painter.texts(shapes, loose, !hasRows);
    for (const shape of isDetailed ? shapes.filter(canToggle) : []) {
      painter.toggle(shape);
      if (shape.instances) painter.stepper(shape);
    }
  }

  /** Labels the larger frames of a zoomed-out picture, outermost first, at a readable size. */
  private frameLabels(shapes: Shape[], theme: Theme, camera: Camera, density: number): void {
    const { pen } = this;
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.font = `bold 11px ${FONT_FAMILY}`;
    pen.textAlign = "left";
    const taken: Rect[] = [];
    for (const shape of shapes) {
      if (shape.look !== Look.openFrame || shape.h * camera.scale < 24 || taken.length === MAX_FRAME_LABELS)
        continue;
      const label = { ...camera.toScreen(shape), w: pen.measureText(titleOf(shape)).width + 8, h: 15 };
      if (label.w > shape.w * camera.scale) label.x -= label.w + 4; // A narrow frame is labelled at its side.
      if (taken.some((other) => overlaps(other, label))) continue;
      taken.push(label);
      pen.fillStyle = `${css(theme.page)}d0`;
      pen.fillRect(label.x + 1, label.y + 1, label.w, label.h);
      pen.fillStyle = css(theme.swatches[shape.swatch][3]);
      pen.fillText(titleOf(shape), label.x + 5, label.y + 12);
    }
  }
}
