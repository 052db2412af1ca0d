ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/e00dbae54d3c339186799bfeb8568996","clustered":false,"suspended":[]}';
