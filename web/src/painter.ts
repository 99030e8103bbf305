// Draws a zoomed-in picture as src/render/paint.cc does. The context is in the picture's coordinates.

import { LineStyle, Look, Mark, type Swatch, type Text, TextStyle, type Theme } from "./answers";
import { type Emphasis, Role } from "./emphasis";
import { css, type Line, lineColour, type Picture, type Point, type Shape } from "./picture";

export const FONT_FAMILY = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const HELVETICA_DIGIT_WIDTH = 0.556;
export const TOGGLE_RADIUS = 6;
const BOX_RADIUS = 5;
const CORNER_RADIUS = 7;
const FADED = 0.2;

function widthOf(line: Line, role: number): number {
  if (line.style === LineStyle.bundle) return 2.5;
  if (role !== Role.none) return 1.75;
  return line.mark === Mark.none ? 1 : 1.5;
}

/** The middle of the button that steps to the previous or the next of the like layers. */
export function stepperAt(frame: Shape, direction: 1 | -1): Point {
  return { x: frame.x + frame.w - (direction > 0 ? 2 : 19), y: frame.y + 2 };
}

export class Painter {
  private font = -1;

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly picture: Picture,
    private readonly theme: Theme,
    private readonly emphasis: Emphasis,
    private readonly roleColours: string[],
  ) {}

  geometry(shapes: Shape[], lines: Line[]): void {
    for (const shape of shapes) if (shape.look === Look.openFrame) this.shape(shape);
    for (const line of lines) if (this.emphasis.lines[line.index] === Role.none) this.line(line);
    for (const shape of shapes) if (shape.look !== Look.openFrame) this.shape(shape);
  }

  /** Draws the texts grouped by style, since changing the font is slow. */
  texts(shapes: Shape[], loose: number[], titlesOnly: boolean): void {
    const byStyle: [Text, boolean, Shape?][][] = this.picture.fonts.map(() => []);
    for (const shape of shapes)
      for (const text of titlesOnly ? shape.texts.slice(0, 1) : shape.texts)
        byStyle[text[2]].push([text, this.isFaded(shape), shape]);
    for (const index of loose) {
      const text = this.picture.texts[index];
      byStyle[text[2]].push([text, !this.emphasis.labelled.has(this.picture.text_lines[index])]);
    }
    for (const [text, isFaded, shape] of byStyle.flat()) {
      this.fade(isFaded);
      this.text(text, shape && this.theme.swatches[shape.swatch]);
    }
    this.fade(false);
  }

  /** Draws the highlights on top of everything, about a pixel wide or more at any scale. */
  selection(shapes: Shape[], lines: Line[], scale: number): void {
    const { pen, emphasis } = this;
    const pixel = Math.max(1, 0.8 / scale);
    for (const line of lines) this.line(line, pixel);
    pen.setLineDash([]);
    for (const shape of shapes) {
      const role = emphasis.shapes[shape.index];
      if (emphasis.fadesOthers && role !== Role.selected) continue;
      pen.strokeStyle = this.roleColours[role] + (role === Role.selected ? "" : "70");
      pen.lineWidth = (role === Role.selected ? 2.25 : 1.25) * pixel;
      const radius = shape.look === Look.pill ? 12 : BOX_RADIUS;
      this.outline(shape.x - 3, shape.y - 3, shape.w + 6, shape.h + 6, radius + 3);
      pen.stroke();
    }
  }

  /** Draws the + or − at the corner of a frame. */
  toggle(shape: Shape): void {
    const { pen } = this;
    this.fade(this.isFaded(shape));
    pen.setLineDash([]);
    pen.lineWidth = 1;
    pen.fillStyle = css(this.theme.page);
    pen.strokeStyle = css(this.theme.swatches[shape.swatch][0]);
    pen.beginPath();
    pen.arc(shape.x + 2, shape.y + 2, TOGGLE_RADIUS, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    pen.fillStyle = css(this.theme.faint);
    pen.fillRect(shape.x - 1, shape.y + 1.4, 6, 1.2);
    if (shape.look === Look.closedFrame) pen.fillRect(shape.x + 1.4, shape.y - 1, 1.2, 6);
    this.fade(false);
  }

  /** Draws the two buttons that step through like layers. */
  stepper(frame: Shape): void {
    const { pen } = this;
    for (const direction of [-1, 1] as const) {
      const { x, y } = stepperAt(frame, direction);
      pen.fillStyle = css(this.theme.page);
      pen.strokeStyle = css(this.theme.faint);
      pen.beginPath();
      pen.arc(x, y, TOGGLE_RADIUS + 1, 0, 2 * Math.PI);
      pen.fill();
      pen.moveTo(x - direction, y - 3);
      pen.lineTo(x + 2 * direction, y);
      pen.lineTo(x - direction, y + 3);
      pen.stroke();
    }
  }

  private isFaded(shape: Shape): boolean {
    return (
      this.emphasis.fadesOthers &&
      shape.look !== Look.openFrame &&
      this.emphasis.shapes[shape.index] === Role.none
    );
  }

  private fade(isFaded: boolean): void {
    if (this.emphasis.fadesOthers) this.pen.globalAlpha = isFaded ? FADED : 1;
  }

  private outline(x: number, y: number, w: number, h: number, radius: number | number[]): void {
    this.pen.beginPath();
    this.pen.roundRect(x, y, w, h, radius);
  }

  private fill(x: number, y: number, w: number, h: number, radius: number | number[], colour: number): void {
    this.outline(x, y, w, h, radius);
    this.pen.fillStyle = css(colour);
    this.pen.fill();
  }

  private shape(shape: Shape): void {
    const { pen } = this;
    const { x, y, w, look } = shape;
    const [border, band, body] = this.theme.swatches[shape.swatch];
    this.fade(this.isFaded(shape));
    pen.strokeStyle = css(border);
    pen.lineWidth = shape.mark === Mark.none ? 1 : 2;
    pen.setLineDash(look === Look.stub || shape.mark === Mark.removed ? [4, 3] : []);
    const h = look === Look.closedFrame ? shape.h - 3 : shape.h;
    if (look === Look.closedFrame) {
      this.fill(x + 4, y + 3, w - 8, h, BOX_RADIUS, band);
      pen.stroke();
    }
    if (look === Look.openFrame) this.fill(x, y, w, h, 8, body);
    else if (look === Look.pill || look === Look.stub) this.fill(x, y, w, h, Math.min(12, h / 2), band);
    else if (shape.band >= h) this.fill(x, y, w, h, BOX_RADIUS, band);
    else {
      this.fill(x, y, w, h, BOX_RADIUS, body);
      this.fill(x, y, w, shape.band, [BOX_RADIUS, BOX_RADIUS, 0, 0], band);
      this.outline(x, y, w, h, BOX_RADIUS);
    }
    pen.stroke();
    this.fade(false);
  }

  private line(line: Line, pixel = 1): void {
    const { pen } = this;
    const role = this.emphasis.lines[line.index];
    const width = widthOf(line, role);
    this.fade(role === Role.none);
    pen.strokeStyle =
      role === Role.none || line.mark !== Mark.none
        ? css(lineColour(line, this.theme))
        : this.roleColours[role];
    pen.fillStyle = pen.strokeStyle;
    pen.lineWidth = width * pixel;
    if (line.mark === Mark.removed) pen.setLineDash([2, 1.5]);
    else pen.setLineDash(line.style === LineStyle.control ? [4, 3] : []);
    const [cornerX, , tipX, tipY] = line.points.subarray(-4);
    const uprightDirection = cornerX > tipX ? [-1, 0] : [0, 1];
    const [dx, dy] = this.picture.sideways ? [1, 0] : uprightDirection;
    this.route(line.points);
    pen.lineTo(tipX - 3 * dx, tipY - 3 * dy);
    pen.stroke();
    const [baseX, baseY, half] = [tipX - dx * (5 + width), tipY - dy * (5 + width), 2 + width];
    pen.beginPath();
    pen.moveTo(tipX, tipY);
    pen.lineTo(baseX + dy * half, baseY + dx * half);
    pen.lineTo(baseX - dy * half, baseY - dx * half);
    pen.fill();
    this.fade(false);
  }

  /** Starts the path of a line with rounded corners, and stops at its last corner. */
  private route(points: Int32Array): void {
    const { pen } = this;
    pen.beginPath();
    pen.moveTo(points[0], points[1]);
    for (let i = 2; i + 2 < points.length; i += 2) {
      const [x, y] = [points[i], points[i + 1]];
      const towards = (from: number, to: number): number =>
        from + Math.sign(to - from) * Math.min(CORNER_RADIUS, Math.abs(to - from) / 2);
      pen.lineTo(towards(x, points[i - 2]), towards(y, points[i - 1]));
      pen.quadraticCurveTo(x, y, towards(x, points[i + 2]), towards(y, points[i + 3]));
    }
  }

  private colourOf(style: number, swatch?: Swatch): number {
    if (style === TextStyle.caption || style === TextStyle.row) return this.theme.ink;
    if (swatch && (style === TextStyle.title || style === TextStyle.heading)) return swatch[3];
    if (swatch && style === TextStyle.subtitle) return swatch[4];
    if (style === TextStyle.warning) return this.theme.fault;
    return style === TextStyle.change ? this.theme.marks[Mark.changed] : this.theme.faint;
  }

  private text([x, y, style, centred, text, faint]: Text, swatch?: Swatch): void {
    const { pen } = this;
    if (style !== this.font) {
      const [size, bold] = this.picture.fonts[style];
      const fontOf = (pixels: number): string => `${bold ? "bold " : ""}${pixels}px ${FONT_FAMILY}`;
      pen.font = fontOf(size);
      // Boxes are measured for Helvetica. A system without it may fall back on a wider font, which must shrink to fit.
      const excess = pen.measureText("0").width / (size * HELVETICA_DIGIT_WIDTH);
      if (excess > 1.01) pen.font = fontOf(size / excess);
      this.font = style;
    }
    pen.fillStyle = css(this.colourOf(style, swatch));
    pen.textAlign = centred && !faint ? "center" : "left";
    const left = centred && faint ? x - pen.measureText(text + faint).width / 2 : x;
    pen.fillText(text, left, y);
    if (!faint) return;
    pen.fillStyle = css(this.theme.faint);
    pen.fillText(faint, left + pen.measureText(text).width, y);
  }
}
