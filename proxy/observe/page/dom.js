// The page's only ways to make content. None of them reads text as markup.

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export const find = (selector, within = document) =>
  /** @type {HTMLElement} */ (within.querySelector(selector));

/**
 * @param {string} tag
 * @param {string} text
 */
export function html(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function svg(tag, attributes, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, `${value}`);
  node.textContent = text;
  return node;
}

/**
 * Leaves equal text alone, so that a reader's selection survives each refresh.
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string} text
 * @property {string} [style] Classes for the heading and each cell.
 * @property {(row: Row) => string} [rowStyle] More classes for a cell.
 * @property {(row: Row) => number} [share] The length of a bar under the cell, from 0 to 1.
 * @property {(row: Row) => number | string} [order] What to sort by.
 */

/** @template Row */
export class Table {
  /**
   * @param {HTMLElement} section
   * @param {Column<Row>[]} columns
   */
  constructor(section, columns) {
    const table = /** @type {HTMLTableElement} */ (find('table', section));
    this.columns = columns;
    this.headings = columns.map(({ title, style }) => html('th', title, style));
    const top = table.createTHead().insertRow();
    top.append(...this.headings);
    this.body = table.createTBody();
  }

  /** @param {Row[]} rows */
  show(rows) {
    while (this.body.rows.length > rows.length) this.body.deleteRow(-1);
    rows.forEach((row, index) => {
      const line = this.body.rows[index] ?? this.body.insertRow();
      this.columns.forEach(({ text, style = '', rowStyle, share }, at) => {
        const cell = line.cells[at] ?? line.insertCell();
        setText(cell, text(row));
        cell.className = `${style} ${rowStyle?.(row) ?? ''}`;
        if (style.includes('wide')) cell.title = text(row);
        if (share) cell.style.setProperty('--share', `${share(row)}`);
      });
    });
  }
}
