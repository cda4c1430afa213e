# An Open Job Description template that renders a .blend in chunks. See docs/delivery.md.
specificationVersion: jobtemplate-2023-09
extensions: [TASK_CHUNKING]
name: Halo FX render
parameterDefinitions:
  - { name: Blend, type: PATH, objectType: FILE, dataFlow: IN, description: A live or baked shot. }
  - { name: Output, type: PATH, objectType: DIRECTORY, dataFlow: OUT, description: Where the frames go. }
  - { name: Frames, type: STRING, default: 1-120 }
  - { name: ChunkSize, type: INT, default: 10, minValue: 1 }
  - { name: Format, type: STRING, default: png, allowedValues: [png, exr, jpg, webp] }
  - { name: Device, type: STRING, default: cpu, allowedValues: [cpu, gpu, optix, cuda, hip, metal, oneapi] }
  - { name: Scripts, type: STRING, default: refuse, allowedValues: [refuse, allow], description: Allow only a file that you trust. }
  - { name: Halo, type: STRING, default: halo, description: The halo command on the workers. }
steps:
  - name: Render
    parameterSpace:
      taskParameterDefinitions:
        - name: Frames
          type: CHUNK[INT]
          range: "{{Param.Frames}}"
          chunks: { defaultTaskCount: "{{Param.ChunkSize}}", rangeConstraint: CONTIGUOUS }
    script:
      actions:
        onRun:
          command: "{{Param.Halo}}"
          args:
            - render
            - "{{Param.Blend}}"
            - --frames={{Task.Param.Frames}}
            - --output={{Param.Output}}/####.{{Param.Format}}
            - --device={{Param.Device}}
            - --scripts={{Param.Scripts}}
            - --resume
