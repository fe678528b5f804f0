"use strict";
// Exact fractions, so that a typed 1/3 is a breakpoint where the path says that it is one.
class Fraction {
  constructor(numerator, denominator = 1n) {
    let [a, b] = [numerator < 0n ? -numerator : numerator, denominator];
    while (b) [a, b] = [b, a % b];
    [this.numerator, this.denominator] = [numerator / a, denominator / a];
  }

  // From "8", "0.25", "5e-1" or "1/3". Anything else gives null.
  static parse(text) {
    const [above, below, ...more] = text.split("/").map(Fraction.parseDecimal);
    if (below === undefined) return above;
    return above && below?.numerator && !more.length ? above.over(below) : null;
  }

  static parseDecimal(text) {
    const match = /^\+?(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d\d?))?$/i.exec(text.trim());
    if (!match) return null;
    const [, whole, decimals, exponent = 0] = match;
    const [digits, shift] = [BigInt(whole + decimals), BigInt(exponent - decimals.length)];
    return shift < 0n ? new Fraction(digits, 10n ** -shift) : new Fraction(digits * 10n ** shift);
  }

  plus({ numerator, denominator }) {
    const sum = this.numerator * denominator + numerator * this.denominator;
    return new Fraction(sum, this.denominator * denominator);
  }

  minus({ numerator, denominator }) {
    return this.plus({ numerator: -numerator, denominator });
  }

  times({ numerator, denominator }) {
    return new Fraction(this.numerator * numerator, this.denominator * denominator);
  }

  // The divisor is positive.
  over({ numerator, denominator }) {
    return new Fraction(this.numerator * denominator, this.denominator * numerator);
  }

  exceeds({ numerator, denominator }) {
    return this.numerator * denominator > numerator * this.denominator;
  }

  equals({ numerator, denominator }) {
    return this.numerator === numerator && this.denominator === denominator;
  }

  toNumber() {
    return Number(`${(this.numerator * 10n ** 200n) / this.denominator}e-200`);
  }

  toString() {
    return this.denominator === 1n ? `${this.numerator}` : `${this.numerator}/${this.denominator}`;
  }
}
