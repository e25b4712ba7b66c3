#!/usr/bin/env node
void require('./load.js')('cli').main(process.argv.slice(2), 'wf');
