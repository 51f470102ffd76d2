// Runs on the audio thread. It turns the microphone's samples into frames of 20 ms, as 16-bit samples at 16 kHz.

const RATE = 16_000;
const FRAME = 320;

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    frame = new Int16Array(FRAME);
    filled = 0;
    sum = 0;
    count = 0;
    owed = 0;

    process([[samples = []]]) {
      for (const sample of samples) {
        // Each new sample is the mean of those that it stands for, which also damps what would alias.
        this.sum += sample;
        this.count += 1;
        this.owed += RATE / sampleRate;
        if (this.owed < 1) continue;
        const mean = Math.max(-1, Math.min(1, this.sum / this.count));
        for (this.sum = this.count = 0; this.owed >= 1; this.owed -= 1) this.push(mean * 32767);
      }
      return true;
    }

    push(sample) {
      this.frame[this.filled++] = sample;
      if (this.filled < FRAME) return;
      this.port.postMessage(this.frame.slice());
      this.filled = 0;
    }
  },
);
