#!/usr/bin/env node
import { main } from '../dist/lib/cli.js';

await main(process.argv.slice(2), 'heddle');
